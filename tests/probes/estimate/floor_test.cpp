#include "probes/estimate/floor.hpp"

#include <gtest/gtest.h>

#include "probes/estimate/series.hpp"

namespace probes {
namespace {

using instruments::CoreId;
using instruments::kAmd;
using instruments::kIntel;

TEST(QuietFloor, IsNotPulledDownByOneWorkersSlowedChains) {
  QuietFloor floor(std::nullopt);
  floor.add(std::vector(60, 0.127));
  floor.add(std::vector(900, 0.1333));
  floor.add(std::vector(20'000, 0.25));
  EXPECT_NEAR(floor.level().value_or(0), 0.1333, 0.0002);
  EXPECT_FALSE((Filter{true, floor.level()}.is_quiet({.check_before = 0.127, .check_after = 0.127})));
}

// A sibling that never rests adds at least half to these.
TEST(QuietFloor, AdmitsEachCoresOwnAndNotABusySiblings) {
  const std::pair<CoreId, double> cores[] = {
      {{kAmd, 26, 2, 1}, 0.133},     {{kAmd, 25, 0x11, 1}, 0.086},  {{kAmd, 25, 0xa0, 1}, 0.086},
      {{kAmd, 25, 1, 1}, 0.169},     {{kAmd, 25, 0x21, 1}, 0.169},  {{kAmd, 23, 0x31, 1}, 0.21},
      {{kIntel, 6, 0x8f, 1}, 0.167}, {{kIntel, 6, 0x8f, 1}, 0.181}, {{kIntel, 6, 0x97, 1}, 0.167},
      {{kIntel, 6, 0x97, 1}, 0.20},  {{kIntel, 6, 0x6a, 1}, 0.25},  {{kIntel, 6, 0x55, 1}, 0.25},
      {{kIntel, 6, 0x8c, 1}, 0.29}};
  for (const auto& [core, own] : cores) {
    QuietFloor floor(highest_quiet_floor(core));
    floor.add(std::vector(1000, 1.52 * own));
    EXPECT_EQ(floor.level(), std::nullopt) << core.family << " " << core.model;
    floor.add(std::vector(100, own));
    EXPECT_NEAR(floor.level().value_or(0), own, 0.001) << core.family << " " << core.model;
  }
}

TEST(QuietFloor, HasNoBoundOnAnUnknownCore) {
  EXPECT_EQ(highest_quiet_floor({}), std::nullopt);
  EXPECT_EQ(highest_quiet_floor({kIntel, 6, 0x5c, 0}), std::nullopt);
}

}  // namespace
}  // namespace probes
