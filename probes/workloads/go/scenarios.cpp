// The scenarios that the Go program in program/ has. Most take their description from a built-in twin.
#include <algorithm>
#include <array>

#include "probes/workloads/gmp/scenarios.hpp"
#include "probes/workloads/peers.hpp"

namespace workloads {
namespace {

const Scenario& built_in(std::string_view name) {
  return *std::ranges::find(gmp_scenarios(), name, &Scenario::name);
}

Scenario on_go(Scenario scenario) {
  scenario.host = nullptr;
  return scenario;
}

Scenario twin(std::string_view name) { return on_go(built_in(name)); }

Scenario sleep_lasting(std::chrono::nanoseconds duration) {
  Scenario scenario = on_go(built_in("sleep").lasting(duration));
  scenario.lasting = sleep_lasting;
  return scenario;
}

Scenario pair_of_goroutines(std::string_view name, std::string_view summary) {
  Scenario scenario = twin("chan-pingpong");
  scenario.name = name;
  scenario.summary = summary;
  scenario.goroutines.most = 2;
  return scenario;
}

Scenario locked_thread() {
  Scenario scenario =
      pair_of_goroutines("locked-thread", "chan-pingpong between goroutines that call LockOSThread");
  scenario.no_phases = "the switch spans two threads, and most of it is the kernel's";
  scenario.timing_dependent = true;
  return scenario;
}

Scenario coro() {
  Scenario scenario = pair_of_goroutines("coro", "iter.Pull's direct switch, which skips the scheduler");
  scenario.procs.most = 1;
  scenario.oldest_go = 23;
  return scenario;
}

Scenario preempt_signal() {
  Scenario scenario = twin("preempt-signal");
  scenario.no_stamps = "Go's asyncPreempt, where this switch begins, has no stamp";
  return scenario;
}

Scenario cgo() {
  Scenario scenario = twin("syscall");
  scenario.name = "cgo";
  scenario.summary = "a call of an empty C function, on g0 and with a system call's bookkeeping";
  scenario.no_phases = "a call of C keeps its goroutine, thread and P, so there is no switch";
  scenario.go_build = GoBuild::cgo;
  return scenario;
}

Scenario stop_the_world() {
  Scenario scenario = twin("wakeup");
  scenario.name = "stop-the-world";
  scenario.summary = "from the request until every P, each with a busy goroutine, has stopped";
  scenario.per = "stop";
  scenario.no_phases = "this is the wait for other Ps' switches, not a switch";
  scenario.goroutines.most = scenario.procs.most = built_in("yield").procs.most;
  scenario.latency = Latency{{}, true, {}};
  scenario.go_build = GoBuild::runtime_internals;
  return scenario;
}

Scenario chan_pingpong_gc() {
  Scenario scenario = pair_of_goroutines("chan-pingpong-gc", "chan-pingpong while the collector is marking");
  scenario.procs.most = 1;
  scenario.no_phases = "the collector's quarter of the P belongs to no phase";
  scenario.timing_dependent = true;
  scenario.go_build = GoBuild::runtime_internals;
  scenario.memory = [](const Sizes& sizes) { return built_in("chan-pingpong").memory(sizes) + (16 << 20); };
  return scenario;
}

}  // namespace

std::span<const Scenario> go_scenarios() {
  static const std::array all{twin("chan-pingpong"),
                              twin("chan-buffered"),
                              twin("yield"),
                              twin("spawn"),
                              twin("steal"),
                              twin("global-queue"),
                              twin("select"),
                              twin("mutex"),
                              sleep_lasting(kUsualSleep),
                              twin("netpoll"),
                              twin("wakeup"),
                              twin("wakeup-ring"),
                              twin("syscall"),
                              twin("syscall-handoff"),
                              twin("stack-growth"),
                              twin("preempt-call"),
                              preempt_signal(),
                              twin("starvation-none"),
                              twin("starvation-call"),
                              twin("starvation-signal"),
                              locked_thread(),
                              coro(),
                              cgo(),
                              stop_the_world(),
                              chan_pingpong_gc()};
  return all;
}

}  // namespace workloads
