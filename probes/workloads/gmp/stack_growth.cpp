// A new goroutine recurses until its stack has doubled five times, from 2 KiB to 64 KiB. Each doubling is a
// trip to g0 and back, so with its start and exit a round has seven switches. Go also copies the stack each
// time.
#include <array>

#include "core/chan.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

constexpr std::uint64_t kDepth = 80;
constexpr std::uint64_t kDoublings = 5;

using Frame = std::array<std::uint64_t, 64>;

// Returns `depth`, having counted it through one frame for each level.
[[gnu::noinline]] std::uint64_t descend(std::uint64_t depth) {
  gmp::stack_check();
  if (depth == 0) return 0;
  Frame frame{};
  frame[depth % frame.size()] = 1;
  asm volatile("" : : "r"(&frame) : "memory");  // keeps the frame
  return descend(depth - 1) + frame[depth % frame.size()];
}

class StackGrowth final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

 private:
  void configure(gmp::Config& config) const override { config.stack_bytes = std::size_t{128} << 10; }

  void repeat(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds) {
      turn(0);
      gmp::go([this] {
        turn(1);
        depths_.send(descend(kDepth));
      });
      levels_ += depths_.receive().value_or(0);
    }
  }

  [[nodiscard]] std::optional<Shape> shape() const override { return Shape{kChannel, 1}; }

  void check() override {
    expect(levels_ == rounds_done() * kDepth, "every frame survived");
    expect(gmp::counts().stack_growths >= rounds_done() * kDoublings, "every stack doubled five times");
  }

  gmp::Chan<std::uint64_t> depths_;
  std::uint64_t levels_ = 0;
};

}  // namespace

Scenario stack_growth_scenario() {
  return hosted_by<StackGrowth>(fixed("stack-growth", "a new goroutine's stack doubles five times", 2));
}

}  // namespace workloads
