// The switch with no scheduler: mcall, then gogo straight back.
#include "core/scheduler.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

std::uint64_t visits_to_g0 = 0;

// A round trip is so short that where its code falls in a cache line changes it by a quarter, so that is
// fixed.
[[gnu::aligned(64)]] void come_straight_back(gmp::G* g) {
  ++visits_to_g0;
  gmp::resume(g);
}

class Bare final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

  [[nodiscard]] std::uint64_t units() const override { return visits_to_g0; }

 private:
  void start() override { visits_to_g0 = 0; }

  [[gnu::aligned(64)]] void repeat(std::uint64_t rounds) override {
    // With one call in the loop, Zen 5 settles on anything from 10 to 15 cycles, differently in each process.
#pragma GCC unroll 4
    for (; rounds > 0; --rounds) gmp::mcall(come_straight_back);
  }

  void check() override { expect(visits_to_g0 == rounds_done(), "every round went to g0"); }
};

}  // namespace

Scenario bare_scenario() {
  Scenario scenario = fixed("bare", "to g0 and straight back, with no scheduler", 1);
  scenario.per = "round_trip";
  return hosted_by<Bare>(scenario);
}

}  // namespace workloads
