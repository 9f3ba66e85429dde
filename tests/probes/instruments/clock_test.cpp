#include "probes/instruments/clock/clock.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <utility>

#include "probes/instruments/clock/batches.hpp"

namespace instruments {
namespace {

// Intervals of 1 to 60 steps, started at every phase of a counter that moves by `step`.
std::vector<std::uint64_t> intervals_of(double step) {
  std::vector<std::uint64_t> intervals;
  for (int start = 0; start < 10; ++start) {
    for (int steps = 1; steps <= 60; ++steps) {
      intervals.push_back(std::floor((start + steps) * step) - std::floor(start * step));
    }
  }
  return intervals;
}

TEST(ClockStep, IsFoundForKnownCounters) {
  EXPECT_EQ(step_of(intervals_of(1)), 1);
  EXPECT_EQ(step_of(intervals_of(2)), 2);
  EXPECT_EQ(step_of(intervals_of(26)), 26);
  EXPECT_NEAR(step_of(intervals_of(41.67)), 41.67, 1);
  EXPECT_NEAR(step_of(intervals_of(62.5)), 62.5, 1);
}

TEST(ClockStep, IgnoresInterruptedIntervals) {
  std::vector<std::uint64_t> intervals = intervals_of(26);
  intervals.insert(intervals.end(), {52'000, 78'000, 2'600'000});
  EXPECT_EQ(step_of(intervals), 26);
}

struct FakeMachine {
  static inline std::uint64_t now = 0;
  static std::uint64_t ticks() { return now += 10; }
  static void chain(std::uint64_t turns) { now += turns * kAddsPerTurn; }
  static void check(std::uint64_t turns) { now += turns * kNopsPerTurn / 4; }
  static void delay(std::uint64_t turns) { now += turns; }
};

TEST(Calibration, TimesALoopThatIsShorterThanAStepOfTheCounter) {
  struct Coarse {
    static std::uint64_t ticks() { return FakeMachine::now / 5000 * 5000; }
  };
  EXPECT_NEAR(ticks_a_turn<Coarse>(FakeMachine::delay, 5000), 1, 0.125);
  EXPECT_EQ(ticks_a_turn<Coarse>([](std::uint64_t) {}, 5000), 0);
}

struct FakeWork {
  void run(std::uint64_t rounds) {
    FakeMachine::now += rounds * 100 + std::exchange(first_time_cost, 0);
    done += 2 * rounds;
  }
  [[nodiscard]] std::uint64_t units() const { return done; }

  std::uint64_t first_time_cost = 0;
  std::uint64_t done = 0;
};

constexpr BatchPlan kPlan{10'000, 20, 10, 50};

TEST(Batches, ASlowFirstRoundDoesNotShortenThem) {
  FakeWork work{500'000};
  EXPECT_EQ(rounds_lasting<FakeMachine>(kPlan.batch_ticks, work), 96U);
}

TEST(Batches, HoldTheWorkAndOneReadAndEndWithAGauge) {
  FakeWork work;
  NoHooks hooks;
  std::vector<Batch> batches(100);
  batches.resize(
      run_batches<FakeMachine>(kPlan, {.rounds = 128, .stretch_ticks = 150'000}, work, hooks, batches));
  ASSERT_EQ(batches.size(), 11U);
  for (const Batch& batch : batches) {
    const bool last = &batch == &batches.back();
    EXPECT_EQ(batch.work, last ? 0U : 12'810U);
    EXPECT_EQ(batch.units, last ? 0U : 256U);
    EXPECT_EQ(batch.chain, 2010U);
    EXPECT_EQ(batch.check, 310U);
    EXPECT_EQ(batch.empty, 10U);
  }
}

TEST(Batches, OfALongWorkerAreGaugedOnlyAtTheStartAndTowardsTheEnd) {
  FakeWork work;
  NoHooks hooks;
  std::vector<Batch> batches(100);
  const SeriesPlan series{.rounds = 100, .stretch_ticks = 100'000, .gauged_batches = 3};
  batches.resize(run_batches<FakeMachine>(kPlan, series, work, hooks, batches));
  std::string gauged;
  for (const Batch& batch : batches) gauged += batch.chain != 0 ? 'G' : '-';
  EXPECT_EQ(gauged, "G------GGG");
}

TEST(Batches, AreAtLeastTwoUnlessTheFirstIsVeryLong) {
  FakeWork work;
  NoHooks hooks;
  std::vector<Batch> room(100);
  EXPECT_EQ(run_batches<FakeMachine>(kPlan, {.rounds = 1000, .stretch_ticks = 10'000}, work, hooks, room),
            3U);
  EXPECT_EQ(run_batches<FakeMachine>(kPlan, {.rounds = 10'000, .stretch_ticks = 10'000}, work, hooks, room),
            2U);
}

}  // namespace
}  // namespace instruments
