// A producer and a consumer share a buffered channel. On one P the producer hands a value to the waiting
// consumer, fills the buffer and blocks on one more; the consumer then drains them all. That is a round. More
// consumers would add nothing: one of them and the producer would keep runnext between them.
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

// How Go's twin counts its switches on one P: a goroutine sees that the other has run since it last did.
struct alignas(64) SwitchCounter {
  std::uint64_t running = 0;
  std::uint64_t switches = 0;

  [[gnu::always_inline]] void notice(std::uint64_t number) {
    if (running == number) return;
    running = number;
    ++switches;
  }
};

class Buffered final : public GmpWorkload {
 public:
  explicit Buffered(const Sizes& sizes)
      : GmpWorkload(sizes), values_(static_cast<std::int64_t>(sizes.buffer)), messages_(sizes.buffer + 2) {}

  [[nodiscard]] std::uint64_t units() const override {
    return procs() == 1 ? counter_.switches : GmpWorkload::units();
  }

 private:
  void start() override {
    start_others([this](std::uint64_t number) {
      SwitchCounter& counter = procs() == 1 ? counter_ : unshared_;
      std::uint64_t sum = 0;
      for (std::uint64_t value = 0; gmp::chanrecv2(values_.get(), &value); sum += value) {
        counter.notice(number);
        turn(number);
      }
      sums_.send(sum);
    });
  }

  void repeat(std::uint64_t rounds) override {
    for (std::uint64_t left = rounds * messages_; left > 0; --left) {
      turn(0);
      const std::uint64_t value = ++sent_;
      gmp::chansend1(values_.get(), &value);
      counter_.notice(0);
    }
  }

  [[nodiscard]] std::optional<Shape> shape() const override { return Shape{kChannel, 2}; }

  void check() override {
    values_.close();
    const __uint128_t due = __uint128_t{sent_} * (sent_ + 1) / 2;
    expect(sums_.receive() == static_cast<std::uint64_t>(due), "every value arrived once");
  }

  gmp::Chan<std::uint64_t> values_;
  gmp::Chan<std::uint64_t> sums_;
  std::uint64_t messages_;  // in a round
  SwitchCounter counter_;
  SwitchCounter unshared_;
  std::uint64_t sent_ = 0;
};

}  // namespace

Scenario chan_buffered_scenario() {
  Scenario scenario = switching("chan-buffered", "a producer feeds a consumer through a buffered channel");
  scenario.goroutines.most = 2;
  scenario.buffer = {0, 10, 1'000'000};
  return hosted_by<Buffered>(scenario);
}

}  // namespace workloads
