// One producer and several consumers share a buffered channel. On one P the producer hands a value to a
// waiting consumer, fills the buffer and blocks on one more; that consumer then drains them all. That is a
// round.
#include "core/chan.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

class Buffered final : public GmpWorkload {
 public:
  explicit Buffered(const Sizes& sizes)
      : GmpWorkload(sizes), values_(static_cast<std::int64_t>(sizes.buffer)), messages_(sizes.buffer + 2) {}

 private:
  void start() override {
    start_others([this](std::uint64_t number) {
      const WorkingSet memory = working_set(number);
      std::uint64_t sum = 0;
      for (std::uint64_t value = 0; gmp::chanrecv2(values_.get(), &value); sum += value) memory.touch();
      sums_.send(sum);
    });
  }

  void repeat(std::uint64_t rounds) override {
    const WorkingSet memory = working_set(0);
    for (std::uint64_t left = rounds * messages_; left > 0; --left) {
      memory.touch();
      const std::uint64_t value = ++sent_;
      gmp::chansend1(values_.get(), &value);
    }
  }

  void check() override {
    values_.close();
    std::uint64_t sum = 0;
    for (std::uint64_t consumer = 1; consumer < goroutines(); ++consumer) sum += sums_.receive().value_or(0);
    expect(2 * sum == sent_ * (sent_ + 1), "every value arrived once");
  }

  gmp::Chan<std::uint64_t> values_;
  gmp::Chan<std::uint64_t> sums_;
  std::uint64_t messages_;  // in a round
  std::uint64_t sent_ = 0;
};

}  // namespace

Scenario chan_buffered_scenario() {
  Scenario scenario = switching("chan-buffered", "one producer feeds consumers through a buffered channel");
  scenario.goroutines.usual = 4;
  scenario.buffer = {0, 10, 1'000'000};
  return hosted_by<Buffered>(scenario);
}

}  // namespace workloads
