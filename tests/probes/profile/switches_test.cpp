#include "probes/profile/estimate/switches.hpp"

#include <gtest/gtest.h>

#include <random>

#include "probes/go/releases.hpp"
#include "probes/profile/estimate/shares.hpp"

namespace profile {
namespace {

TEST(Shares, TheIntervalHoldsTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const double truth : {0.02, 0.3}) {
    int held = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      Part part;
      Tally whole;
      for (int sample = 0; sample < 400; ++sample) {
        const double weight = sample % 4 == 0 ? 3 : 1;
        whole.add(weight);
        if (std::bernoulli_distribution(truth)(random)) part.time.add(weight);
      }
      const results::Estimate share = share_of(part, whole);
      held += *share.low <= truth && truth <= *share.high ? 1 : 0;
    }
    EXPECT_GT(held, 935) << truth;
    EXPECT_LT(held, 990) << truth;
  }
}

TEST(Shares, MissedTimeMayAllBeThePartsOrNoneOfIt) {
  const Tally whole{0, 1e10, 1e10};
  Part part{{0, 1e9, 1e9}};
  EXPECT_NEAR(*share_of(part, whole, {.missed = 0.2}).low, 0.08, 1e-4);
  EXPECT_NEAR(*share_of(part, whole, {.missed = 0.2}).high, 0.28, 1e-4);
  part.exposure = 0;
  EXPECT_NEAR(*share_of(part, whole, {.missed = 0.2}).high, 0.1, 1e-4);
}

Counts counts_of(int release, const std::map<std::size_t, std::uint64_t>& buckets) {
  Counts counts{std::vector<std::uint64_t>(go::release(release).waits.buckets)};
  for (const auto& [bucket, count] : buckets) counts.waits[bucket] = count;
  return counts;
}

TEST(Switches, SystemCallsAreLeftOutWhereTheRuntimeRecordsThem) {
  Counts counts = counts_of(24, {{0, 3000}, {8, 1000}});
  counts.system_calls = 24'000;
  EXPECT_EQ(switch_figures(counts, 24, {}).switches.value, 8000);
  EXPECT_EQ(switch_figures(counts, 24, {}).median_wait, (results::Estimate{576, 512, 640}));
  EXPECT_EQ(switch_figures(counts, 26, {}).switches.value, 32'000);
}

// Each round makes three calls and one switch, and the runtime tracks the same one of them in every round.
TEST(Switches, ALoopThatIsAlwaysTrackedAtTheSamePlaceIsCountedRight) {
  constexpr std::uint64_t kRounds = 80'000;
  for (const int release : {19, 24}) {
    for (const std::uint64_t at_a_call : {0, 20'000, 30'000, 35'000, 40'000}) {
      SCOPED_TRACE(testing::Message() << release << ' ' << at_a_call);
      Counts counts = counts_of(release, {{0, at_a_call}, {70, kRounds / 2 - at_a_call}});
      counts.system_calls = 3 * kRounds;
      const SwitchFigures figures = switch_figures(counts, release, {});
      EXPECT_EQ(figures.switches.value, kRounds);
      if (at_a_call == kRounds / 2) {
        EXPECT_EQ(figures.median_wait, std::nullopt);
      } else {
        EXPECT_GT(figures.median_wait.value_or(results::Estimate{}).value, 64);
      }
    }
  }
}

TEST(Switches, TheShortestWaitsAreSwitchesUnlessOtherWorkCouldHaveMadeThem) {
  const Counts counts = counts_of(26, {{0, 1000}, {8, 1000}});
  EXPECT_EQ(switch_figures(counts, 26, {0, 100}).switches.value, 16'000);
  const results::Estimate doubtful = switch_figures(counts, 26, {1e6, 1e6}).switches;
  EXPECT_EQ(doubtful.value, 8000);
  EXPECT_GT(*doubtful.high, 16'000);
}

TEST(Switches, AReusedGoroutineIsTrackedTooOften) {
  Counts counts = counts_of(26, {{8, 15'000}});
  counts.created = 64'010;
  counts.allocated = 10;
  EXPECT_EQ(switch_figures(counts, 26, {}).switches.value, 64'000);
}

TEST(Switches, Go119HasFinerBuckets) {
  EXPECT_EQ(switch_figures(counts_of(19, {{16 * 3 + 4, 2000}}), 19, {}).median_wait,
            (results::Estimate{82, 80, 84}));
}

TEST(Switches, AnUnknownReleaseMayRecordSystemCalls) {
  Counts counts = counts_of(99, {{0, 3000}, {8, 1000}});
  counts.system_calls = 24'000;
  EXPECT_LT(*switch_figures(counts, 99, {}).switches.low, 8000);
  EXPECT_GT(*switch_figures(counts, 27, {}).switches.low, 30'000);
}

}  // namespace
}  // namespace profile
