// Goroutines that never yield are preempted in turn. Each raises the request itself, as sysmon would after 10
// ms.
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

constexpr std::uint64_t kForever = UINT64_MAX;

[[gnu::noinline]] void function_with_prologue() { gmp::stack_check(); }

class PreemptCall final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

 private:
  void be_preempted(std::uint64_t number, std::uint64_t times) {
    for (; times > 0; --times) {
      turn(number);
      gmp::request_preemption();
      function_with_prologue();
    }
  }

  void start() override {
    start_others([this](std::uint64_t number) { be_preempted(number, kForever); });
  }

  void repeat(std::uint64_t rounds) override { be_preempted(0, rounds); }
  [[nodiscard]] std::optional<Shape> shape() const override { return kNeverParks; }
  void check() override {
    expect(gmp::counts().call_preemptions >= rounds_done(), "every request preempted");
  }
};

class PreemptSignal final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

 private:
  // The signal arrives as the system call returns, so that call is made from within this function.
  GMP_PREEMPTIBLE void be_preempted(std::uint64_t number, std::uint64_t times) {
    for (; times > 0; --times) {
      turn(number);
      gmp::request_preemption();
      gmp::raw_syscall(SYS_tgkill, process_, thread_, SIGURG);
    }
  }

  void start() override {
    expect(gmp::signal_preemption_works(), "this build can preempt by signal");
    thread_ = gettid();
    start_others([this](std::uint64_t number) { be_preempted(number, kForever); });
  }

  void repeat(std::uint64_t rounds) override { be_preempted(0, rounds); }
  [[nodiscard]] std::optional<Shape> shape() const override { return kNeverParks; }
  void check() override {
    expect(gmp::counts().signal_preemptions >= rounds_done(), "every signal preempted");
  }

  pid_t process_ = getpid();
  pid_t thread_ = 0;  // with one P and no blocking call, there is only this one
};

}  // namespace

Scenario preempt_call_scenario() {
  return hosted_by<PreemptCall>(switching("preempt-call", "preemption at a function's stack check"));
}

Scenario preempt_signal_scenario() {
  Scenario scenario = switching("preempt-signal", "preemption by SIGURG, which saves every register");
  scenario.procs.most = 1;
  scenario = hosted_by<PreemptSignal>(scenario);
  // The saved vector registers take a stack onto a second page.
  scenario.memory = [](const Sizes& sizes) {
    return gmp_memory(sizes) + sizes.goroutines * gmp::kAsyncPreemptStack;
  };
  return scenario;
}

}  // namespace workloads
