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
      for (;;) {
        turn(number);
        gmp::gosched();
      }
    });
  }

  void repeat(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds) {
      turn(0);
      gmp::gosched();
    }
  }

  [[nodiscard]] std::optional<Shape> shape() const override { return kNeverParks; }
  void check() override { expect(units() >= rounds_done(), "every yield went through the scheduler"); }
};

}  // namespace

Scenario yield_scenario() {
  Scenario scenario = switching("yield", "goroutines take turns by calling Gosched");
  scenario.goroutines.least = 1;
  return hosted_by<Yield>(scenario);
}

}  // namespace workloads
