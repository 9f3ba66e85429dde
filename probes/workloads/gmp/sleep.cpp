// Every goroutine sleeps in a loop.
#include <chrono>

#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

// With more sleepers than the Ps can wake in time, those that get a ring would keep it, and leave one turn in
// 61 to all the rest. So a goroutine that is this many naps ahead of the rounds waits for the next, and a
// round lasts until half as many naps have ended as there are goroutines.
constexpr std::uint64_t kLongestLead = 2;

class Sleep final : public GmpWorkload {
 public:
  Sleep(const Sizes& sizes, std::chrono::nanoseconds duration) : GmpWorkload(sizes), duration_(duration) {}

  [[nodiscard]] std::uint64_t units() const override { return wake_ups_; }
  [[nodiscard]] std::optional<std::uint64_t> late_ns() const override { return late_ns_; }

 private:
  void nap(std::uint64_t number) {
    const std::int64_t due = gmp::nanotime() + duration_.count();
    gmp::sleep(duration_);
    const std::int64_t late = gmp::nanotime() - due;
    if (late < 0) woke_early_ = true;
    late_ns_ += late;
    ++wake_ups_;
    latencies().add(late);
    turn(number);
  }

  void start() override {
    start_others([this](std::uint64_t number) {
      for (std::uint64_t naps = 1;; ++naps) {
        nap(number);
        if (naps < begun_ + kLongestLead) continue;
        ++leaders_;
        gmp::chanrecv2(go_on_.get(), &naps);
      }
    });
  }

  void repeat(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds) {
      const std::uint64_t enough = wake_ups_ + (goroutines() + 1) / 2;
      const std::uint64_t round = ++begun_;
      for (std::uint64_t left = leaders_.exchange(0); left > 0; --left) gmp::chansend1(go_on_.get(), &round);
      for (nap(0); wake_ups_ < enough;) nap(0);
    }
  }

  [[nodiscard]] std::optional<Shape> shape() const override {
    return Shape{reasons(gmp::WaitReason::sleep), {}};
  }
  void check() override { expect(!woke_early_, "no sleep ended early"); }

  std::chrono::nanoseconds duration_;
  gmp::Chan<std::uint64_t> go_on_;
  std::atomic<std::uint64_t> begun_{0};
  std::atomic<std::uint64_t> leaders_{0};
  std::atomic<std::uint64_t> wake_ups_{0};
  std::atomic<std::uint64_t> late_ns_{0};
  std::atomic<bool> woke_early_{false};
};

Scenario sleep_lasting(std::chrono::nanoseconds duration) {
  Scenario scenario = switching("sleep", "a sleep of 1 ms, or of --sleep, and how late it ends");
  scenario.goroutines.least = scenario.goroutines.usual = 1;
  scenario.timing_dependent = scenario.waits = true;
  scenario.latency.emplace().pause = duration;
  scenario.lasting = sleep_lasting;
  return hosted_by<Sleep>(scenario, duration);
}

}  // namespace

Scenario sleep_scenario() { return sleep_lasting(kUsualSleep); }

}  // namespace workloads
