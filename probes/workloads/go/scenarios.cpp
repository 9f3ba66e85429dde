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

}  // namespace

std::span<const Scenario> go_scenarios() {
  static const std::array all{
      twin("chan-pingpong"), twin("chan-buffered"), twin("yield"),       twin("spawn"),
      twin("steal"),         twin("select"),        twin("mutex"),       sleep_lasting(kUsualSleep),
      twin("netpoll"),       twin("wakeup"),        twin("wakeup-ring"),

      twin("syscall"),       twin("stack-growth"),  locked_thread(),     coro(),
  };
  return all;
}

}  // namespace workloads
