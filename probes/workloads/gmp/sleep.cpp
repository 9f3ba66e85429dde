// Every goroutine sleeps in a loop. A millisecond is the shortest wait that an idle Go program keeps to,
// because its poller counts in milliseconds.
#include <chrono>

#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

constexpr std::chrono::nanoseconds kNap = std::chrono::milliseconds(1);

class Sleep final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

  [[nodiscard]] std::uint64_t units() const override { return wake_ups_; }
  [[nodiscard]] std::optional<std::uint64_t> late_ns() const override { return late_ns_; }

 private:
  void nap(const WorkingSet& memory) {
    const std::int64_t due = gmp::nanotime() + kNap.count();
    gmp::sleep(kNap);
    const std::int64_t late = gmp::nanotime() - due;
    if (late < 0) woke_early_ = true;
    late_ns_ += late;
    ++wake_ups_;
    memory.touch();
  }

  void start() override {
    start_others([this](std::uint64_t number) {
      for (const WorkingSet memory = working_set(number);;) nap(memory);
    });
  }

  void repeat(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds) nap(working_set(0));
  }

  void check() override { expect(!woke_early_, "no sleep ended early"); }

  std::atomic<std::uint64_t> wake_ups_{0};
  std::atomic<std::uint64_t> late_ns_{0};
  std::atomic<bool> woke_early_{false};
};

}  // namespace

Scenario sleep_scenario() {
  Scenario scenario = switching("sleep", "sleep for 1 ms on a timer, and how late the wake-up is");
  scenario.goroutines.least = scenario.goroutines.usual = 1;
  scenario.timing_dependent = scenario.waits = true;
  return hosted_by<Sleep>(scenario);
}

}  // namespace workloads
