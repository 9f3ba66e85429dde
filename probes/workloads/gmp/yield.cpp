// Every goroutine yields in a loop, through the global queue.
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

class Yield final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

 private:
  void start() override {
    start_others([this](std::uint64_t number) {
      const WorkingSet memory = working_set(number);
      for (;;) {
        memory.touch();
        gmp::gosched();
      }
    });
  }

  void repeat(std::uint64_t rounds) override {
    const WorkingSet memory = working_set(0);
    for (; rounds > 0; --rounds) {
      memory.touch();
      gmp::gosched();
    }
  }

  void check() override { expect(units() >= rounds_done(), "every yield went through the scheduler"); }
};

}  // namespace

Scenario yield_scenario() {
  return hosted_by<Yield>(switching("yield", "goroutines take turns by calling Gosched"));
}

}  // namespace workloads
