// A send leaves the receiver in the busy sender's runnext, where a thief waits a while before it takes it. In
// the other form a second send, to a bystander, pushes the receiver into the ring, which is stolen at once.
#include "probes/workloads/wakeup.hpp"

#include <array>

#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

class Wakeup final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

  [[nodiscard]] std::uint64_t units() const override { return sent_; }

 private:
  void start() override {
    start_others([this](std::uint64_t number) {
      if (number == 2) {
        while (gmp::chanrecv2(nudges_.get(), nullptr)) gmp::stack_check();
      }
      for (std::int64_t sent_at = 0; gmp::chanrecv2(times_.get(), &sent_at); ++received_) {
        latencies().add(gmp::nanotime() - sent_at);
        turn(1);
      }
    });
  }

  void repeat(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds, ++sent_) {
      while (gmp::nanotime() < last_send_ + kWakeupIntervalNs) gmp::stack_check();
      turn(0);
      last_send_ = gmp::nanotime();
      gmp::chansend1(times_.get(), &last_send_);
      if (goroutines() == 3) nudges_.try_send(true);
    }
  }

  void finish() override {
    while (received_ < sent_) gmp::stack_check();
  }

  [[nodiscard]] std::optional<Shape> shape() const override {
    return Shape{.parks = kChannel,
                 .parks_a_round = {},
                 .set_going_by_first = true,
                 .bystanders = goroutines() - 2,
                 .first_stays_busy = true};
  }

  gmp::Chan<std::int64_t> times_{kWakeupBacklog};
  gmp::Chan<bool> nudges_;
  std::int64_t last_send_ = 0;
  std::uint64_t sent_ = 0;
  alignas(64) std::atomic<std::uint64_t> received_{0};
};

constexpr std::array<Stage, 3> kStages{{{"thread_wake_ns", "threads", "wakeup"},
                                        {"steal_ns", "", "wakeup-ring"},
                                        {"thief_sleep_ns", "", "wakeup"}}};

Scenario with_stages(Scenario scenario, std::size_t stages) {
  scenario.latency = {{}, true, std::span(kStages).first(stages)};
  return hosted_by<Wakeup>(scenario);
}

}  // namespace

Scenario wakeup_scenario() {
  return with_stages(describe_wakeup("wakeup", "from a send until the receiver runs on another core", 2), 3);
}

Scenario wakeup_ring_scenario() {
  return with_stages(
      describe_wakeup("wakeup-ring", "the same, with the receiver in the ring, not in runnext", 3), 2);
}

}  // namespace workloads
