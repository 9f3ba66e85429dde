// What the scenarios of the built-in runtime share.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/runtime.hpp"
#include "probes/workloads/gmp/scenarios.hpp"

namespace workloads {

// One goroutine's share of the memory that is touched between switches.
struct WorkingSet {
  std::byte* memory = nullptr;
  std::size_t size = 0;

  void touch() const {
    if (size != 0) gmp_touch(memory, size);
  }
};

// A scenario's state. It is made before the runtime starts and destroyed after it ends, so its goroutines
// need no way to stop. The goroutine that calls run() is number 0.
class GmpWorkload : public Workload {
 public:
  explicit GmpWorkload(const Sizes& sizes);

  // Runs `driver` on this workload in a fresh runtime, between start() and check().
  void host(const Environment& environment, const Driver& driver);

  void run(std::uint64_t rounds) final {
    rounds_ += rounds;
    repeat(rounds);
  }

  [[nodiscard]] std::uint64_t units() const override { return gmp::counts().switches; }

 protected:
  virtual void configure(gmp::Config& /*config*/) const {}
  virtual void start() {}
  virtual void repeat(std::uint64_t rounds) = 0;
  // Calls expect() on what all the rounds should have brought about.
  virtual void check() = 0;

  static void expect(bool outcome, std::string_view what);

  // Starts goroutines 1 and up, each running body(its number), and waits until all are under way.
  template <typename Body>
  void start_others(Body body) {
    for (std::uint64_t number = 1; number < goroutines(); ++number) {
      gmp::go([this, body, number] {
        ++started_;
        body(number);
      });
    }
    while (started_ + 1 < goroutines()) gmp::gosched();
  }

  [[nodiscard]] std::uint64_t goroutines() const { return sizes_.goroutines; }
  [[nodiscard]] std::uint64_t rounds_done() const { return rounds_; }

  WorkingSet working_set(std::uint64_t goroutine) {
    return {memory_.data() + goroutine * sizes_.working_set, sizes_.working_set};
  }

 private:
  Sizes sizes_;
  std::uint64_t rounds_ = 0;
  std::atomic<std::uint64_t> started_{0};
  std::vector<std::byte> memory_;
};

std::uint64_t gmp_memory(const Sizes& sizes);

// Completes a description with the way to run it.
template <typename State>
Scenario hosted_by(Scenario scenario) {
  scenario.host = [](const Sizes& sizes, const Environment& environment, const Driver& driver) {
    State(sizes).host(environment, driver);
  };
  scenario.memory = gmp_memory;
  return scenario;
}

// A scenario that has no sizes to choose.
Scenario fixed(std::string_view name, std::string_view summary, std::uint64_t goroutines);

// A scenario for two or more goroutines, with any number of Ps and any working set.
Scenario switching(std::string_view name, std::string_view summary);

Scenario bare_scenario();
Scenario chan_pingpong_scenario();
Scenario chan_buffered_scenario();
Scenario yield_scenario();
Scenario spawn_scenario();
Scenario steal_scenario();
Scenario global_queue_scenario();
Scenario select_scenario();
Scenario mutex_scenario();
Scenario sleep_scenario();
Scenario syscall_scenario();
Scenario syscall_handoff_scenario();
Scenario stack_growth_scenario();
Scenario preempt_call_scenario();
Scenario preempt_signal_scenario();
Scenario starvation_none_scenario();
Scenario starvation_call_scenario();
Scenario starvation_signal_scenario();

}  // namespace workloads
