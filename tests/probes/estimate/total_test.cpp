// Whole measurements on simulated machines: the loop, the floor, the filter and the stopping rule together.
#include <gtest/gtest.h>

#include <random>

#include "probes/estimate/slow_paths.hpp"
#include "probes/estimate/workers.hpp"
#include "tests/probes/estimate/simulated.hpp"

namespace probes {
namespace {

using namespace std::chrono_literals;
using results::Status;

// A tenth of the real times, which is enough where nothing is random.
constexpr Budget kQuick{{200ms, 0.004}, 600ms};

SimulatedWork steady(std::size_t /*process*/) { return {}; }

void expect_right(const SimulatedJob& job, double cycles, double tolerance) {
  EXPECT_EQ(job.cycles.status(), Status::ok);
  EXPECT_NEAR(job.value(), cycles, tolerance * cycles);
  EXPECT_LE(job.cycles.low().value_or(cycles + 1), cycles);
  EXPECT_GE(job.cycles.high().value_or(0), cycles);
}

TEST(Total, LeavesOutTheMachinesInterruptions) {
  const SimulatedJob job({.tick_period = 251e3}, steady, kQuick);
  EXPECT_EQ(job.cycles.status(), Status::ok);
  EXPECT_NEAR(job.value(), 400, 2);  // of the 35 that the interruptions add
  const Figures figures = time_figures(job.timings, job.floor.level(), std::nullopt);
  const auto unfiltered = std::ranges::find(figures, "unfiltered_ns", &Figure::metric);
  EXPECT_NEAR(unfiltered->reading.value().value_or(0), 100 / (1 - 20e3 / 251e3), 1);
}

TEST(Total, KeepsTheWorkloadsOwnStallsOfAnyLength) {
  for (const double stall_ns : {5e3, 30e3, 200e3, 1e6}) {
    SCOPED_TRACE(stall_ns);
    const SimulatedWork work{static_cast<std::uint64_t>(stall_ns / 10), stall_ns};
    const SimulatedJob job({}, [&](std::size_t) { return work; }, {{500ms, 0.02}, 2s});
    expect_right(job, 440, 0.01);
    EXPECT_DOUBLE_EQ(work.true_cycles(), 440);
  }
}

TEST(Total, KeepsWhatTheRuntimesOwnThreadsAndTimersTake) {
  for (const bool by_timer : {false, true}) {
    for (const auto& [spell_ns, share] : {std::pair(50e3, 0.05), {500e3, 0.16}, {5e6, 0.05}}) {
      SCOPED_TRACE(testing::Message() << spell_ns << " ns, by timer: " << by_timer);
      const SimulatedWork work{.background = {spell_ns, spell_ns / share, by_timer}};
      const SimulatedJob job({}, [&](std::size_t) { return work; },
                             {{spell_ns > 1e6 ? 1000ms : 200ms, 0.004}, 3s});
      EXPECT_EQ(job.cycles.status(), Status::ok);
      // A timer that is due in the gauges fires in the next batch, so a tenth too much is seen of it.
      const double added = 400 / (1 - share) - 400;
      EXPECT_NEAR(job.value() - 400, added, 0.15 * added);
      EXPECT_GT(job.cycles.low(), 1.03 * 400);
    }
  }
}

TEST(Total, KeepsAStallThatNoShortWorkerLivesToMeetAndLeavesItUnplaced) {
  const SimulatedWork work{1'000'000, 20e6};
  const SimulatedJob job({}, [&](std::size_t) { return work; }, {policy::kFullEffort, 2s});
  expect_right(job, 480, 0.05);
  EXPECT_NEAR(job.timings.standing(job.floor.level()).total.unplaced, 80.0 / 480, 0.04);
}

// A long stall outlasts most quiet spells, so asking that it also end quiet would lose it.
TEST(Total, KeepsLongStallsBesideASiblingThatComesAndGoes) {
  std::vector<double> spells(16384);
  std::ranges::generate(spells, [random = std::mt19937(1)]() mutable { return random() % 2 == 0 ? 1 : 1.4; });
  const World world{
      .sibling = [&](double now) { return spells[static_cast<std::size_t>(now / 150e3) % spells.size()]; }};
  const SimulatedWork work{2000, 200e3};
  expect_right(SimulatedJob(world, [&](std::size_t) { return work; }, {{1s, 0.1}, 2s}), 800, 0.05);
}

TEST(Total, LeavesOutABusySibling) {
  const SimulatedJob job({.sibling = [](double now) { return std::fmod(now, 3e6) < 2e6 ? 1.4 : 1; }}, steady,
                         kQuick);
  expect_right(job, 400, 0.005);
  EXPECT_NEAR(job.floor.level().value_or(0), Simulated::kFloor, 0.001);
  EXPECT_NEAR(job.timings.quiet_share(job.floor.level()), 0.38, 0.06);  // from some tens of bursts of gauges
}

// Bursts of 3 µs mostly fall between the checks, and the control's adds do not feel them.
TEST(Total, IsNotRaisedByASiblingsShortBurstsOrElseCoversThem) {
  const auto bursts = [](double now) { return std::fmod(now, 47e3) < 3e3 ? 1.4 : 1; };
  const World now_and_then{
      .sibling = [&](double now) { return std::fmod(now, 30e6) < 12e6 ? bursts(now) : 1; }};
  const auto slow_paths = [](const SimulatedJob& job) {
    SlowPaths paths(job.timings.clock, job.timings.conditions(job.floor.level()).filter,
                    results::Unit::cycles);
    for (const TimedWorker& worker : job.timings.timed) {
      if (worker.is_long) paths.add(worker.series);
    }
    return paths.factor(true);
  };
  EXPECT_NEAR(slow_paths(SimulatedJob(now_and_then, steady, kQuick)).value, 1, 0.002);
  EXPECT_LE(slow_paths(SimulatedJob({.sibling = bursts}, steady, kQuick)).low.value_or(2), 1.001);
}

TEST(Total, IsDisturbedBesideASiblingThatNeverRestsOrHardlyEver) {
  for (const double rest_ns : {0.0, 100e3}) {
    const SimulatedJob job({.sibling = [&](double now) { return std::fmod(now, 3e6) < rest_ns ? 1 : 2; }},
                           steady, kQuick);
    EXPECT_EQ(job.cycles.status(), Status::disturbed);
    EXPECT_EQ(job.floor.level().has_value(), rest_ns > 0);
    EXPECT_GT(job.spent.time, kQuick.max_time * 0.9);
  }
}

TEST(Total, IsDisturbedUnderAHogAndRightOnceItHasGone) {
  const SimulatedJob hogged({.hog = [](double) { return true; }}, steady, kQuick);
  for (const Figure& figure : time_figures(hogged.timings, hogged.floor.level(), std::nullopt)) {
    EXPECT_NE(figure.reading.status(), Status::ok) << figure.metric;
  }
  EXPECT_EQ(hogged.cycles.status(), Status::disturbed);
  expect_right(SimulatedJob({.hog = [](double now) { return now < 300e6; }}, steady, {kQuick.effort, 3s}),
               400, 0.01);
}

TEST(Total, IsDisturbedUnderAHogThatLeavesOnlyShortGaps) {
  const SimulatedJob job({.hog = [](double now) { return std::fmod(now, 64e6) > 9e6; }}, steady,
                         {kQuick.effort, 2s});
  const Total total = job.timings.standing(job.floor.level()).total;
  EXPECT_TRUE(total.enough_workers);
  EXPECT_EQ(job.cycles.status(), Status::disturbed);
}

TEST(Total, IsNotMovedByInterruptionsInAThirdOfTheShortWorkersBatches) {
  const auto work_of = [](std::size_t process) {
    return process % 2 == 0 ? SimulatedWork{} : SimulatedWork{.stall_every = 450, .stall_ns = 20e3};
  };
  const SimulatedJob job({}, work_of, kQuick);
  for (const TimedWorker& worker : job.timings.timed) {
    EXPECT_NEAR(job.timings.conditions(job.floor.level())
                    .usual_cost(worker.series, results::Unit::cycles)
                    .value_or(0),
                400, 1);
  }
}

TEST(Total, IsNotMovedByAFewUnluckyProcesses) {
  const auto work_of = [](std::size_t process) {
    return SimulatedWork{.layout = process % 7 == 3 ? 1.15 : 1};
  };
  expect_right(SimulatedJob({}, work_of, kQuick), 400, 0.005);
}

TEST(Total, IsNotOkWhileProcessesDisagreeWildly) {
  const auto work_of = [](std::size_t process) {
    return SimulatedWork{.layout = process % 2 == 0 ? 1.0 : 4.0};
  };
  EXPECT_EQ(SimulatedJob({}, work_of, {kQuick.effort, 60ms}).cycles.status(), Status::disturbed);
}

TEST(Total, OfALargeJobIsDisturbedByANeighbourInTheSharedCacheAndRightOnceItHasGone) {
  const Shape large{.bytes = 10'000 * policy::kBytesATurn};
  const auto until = [](double ns) {
    return [ns](std::size_t process) {
      return SimulatedWork{.layout = Simulated::now < ns ? 1 + 0.1 * (process % 5) : 1};
    };
  };
  const SimulatedJob beside({}, until(1e12), kQuick, large);
  EXPECT_NEAR(beside.value(), 480, 10);
  for (const Figure& figure : time_figures(beside.timings, beside.floor.level(), std::nullopt)) {
    EXPECT_NE(figure.reading.status(), Status::ok) << figure.metric;
  }
  const SimulatedJob after({}, until(400e6), {kQuick.effort, 3s}, large);
  EXPECT_EQ(after.cycles.status(), Status::ok);
  EXPECT_LE(after.value(), 440);
  // A small job's processes differ for reasons of their own.
  EXPECT_EQ(SimulatedJob({}, until(1e12), kQuick).cycles.status(), Status::ok);
}

TEST(Total, IsInCoreCyclesWhateverTheCoresSpeed) {
  const auto work_of = [](std::size_t process) {
    Simulated::world.cycle = 0.25 + 0.01 * (process % 5);
    return SimulatedWork{};
  };
  const SimulatedJob job({.tick_cost = 0}, work_of, kQuick);
  EXPECT_NEAR(job.value(), 400, 0.2);
  EXPECT_GT(
      total_of(job.timings.timed, job.timings.conditions(job.floor.level()), results::Unit::ns).mean.value,
      104);
}

TEST(Total, TakesLongerWhileProcessesDisagree) {
  const auto work_of = [](std::size_t process) { return SimulatedWork{.layout = 1 + 0.02 * (process % 7)}; };
  EXPECT_LT(SimulatedJob({.tick_cost = 0}, steady, kQuick).spent.time, 230ms);
  EXPECT_GT(SimulatedJob({.tick_cost = 0}, work_of, kQuick).spent.time, 380ms);
}

TEST(OwnFloor, IsNotThatOfTheOneLinkOrderThatRanLong) {
  Timings timings = SimulatedJob({}, steady, kQuick).timings;
  const SimulatedJob slower({.sibling = [](double) { return 1.025; }}, steady, {{2s, 1}, 2s});
  timings.timed.push_back(*std::ranges::find(slower.timings.timed, true, &TimedWorker::is_long));
  EXPECT_NEAR(timings.own_floor().value_or(0) / Simulated::kFloor, 1, 0.005);
  EXPECT_NEAR(slower.timings.own_floor().value_or(0) / Simulated::kFloor, 1.025, 0.005);
}

TEST(CpuTime, LeavesOutTheGauges) {
  const SimulatedJob job({.tick_cost = 0}, steady, kQuick);
  for (const double share : busy_shares(job.timings.timed, 1)) EXPECT_NEAR(share, 1, 0.001);
  for (const double share : busy_shares(job.timings.timed, 2)) EXPECT_NEAR(share, 0.5, 0.001);
}

// In milliseconds.
instruments::Stretch stretch_of(double wall, double cpu, double idle, bool slept, std::uint64_t sleeps = 0) {
  const auto ns = [](double ms) { return static_cast<std::uint64_t>(ms * 1e6); };
  return {.batches = 2,
          .wall_ns = ns(wall),
          .cpu_ns = ns(cpu),
          .idle_ns = ns(idle),
          .slept = slept,
          .sleeps = sleeps};
}

TEST(Accounts, TellAnIntruderFromTheJobsOwnWaits) {
  EXPECT_FALSE(is_intruded(stretch_of(4, 3.99, 0, false), 1));
  EXPECT_TRUE(is_intruded(stretch_of(4, 3.5, 0, false), 1));  // the hypervisor had a moment
  EXPECT_FALSE(
      is_intruded(stretch_of(4, 3, 0, true), 1));  // the workload slept, and the idle time was rounded away
  EXPECT_FALSE(is_intruded(stretch_of(40, 0.4, 30, true), 1));  // a sleeper on an idle CPU
  EXPECT_TRUE(
      is_intruded(stretch_of(40, 0.4, 0, true), 1));  // and on a hog's, which it never has to wait for
  EXPECT_FALSE(is_intruded(stretch_of(40, 42, 30, true), 2));
  EXPECT_FALSE(is_intruded(stretch_of(660, 430, 840, true, 30'000), 2));  // two threads that wake each other
  EXPECT_FALSE(is_intruded(stretch_of(1000, 1640, 250, true, 25'000), 2));  // or that meet at a lock
  EXPECT_TRUE(is_intruded(stretch_of(1000, 10, 900, true, 1000), 1));  // a tenth of a sleeper's CPU is taken
  EXPECT_TRUE(is_intruded(stretch_of(1000, 1000, 0, true, 200'000), 2));  // no number of sleeps hides a hog
  EXPECT_TRUE(is_intruded(stretch_of(40, 42, 0, true), 2));               // a hog on the idle P's CPU
}

TEST(Accounts, ShowOverManyStretchesWhatTheRoundingHidesInOne) {
  const auto intruded = [](std::size_t count, double cpu) {
    const instruments::RawSeries raw{std::vector<instruments::Batch>(2 * count, {100, 1000, 10, 5000, 5}),
                                     std::vector(count, stretch_of(4, cpu, 0, true))};
    return Series(raw, {1, 1, 1, 1}, {1e9}, 1).entries().front().intruded;
  };
  EXPECT_FALSE(intruded(1, 3.6));
  EXPECT_TRUE(intruded(100, 3.6));
  EXPECT_FALSE(intruded(100, 3.99));
}

TEST(Series, IsNotThrownByAPreemptionBetweenTwoReads) {
  const instruments::RawSeries raw{
      {{100, 1010, 10, 5010, 5}, {100, 1010, 4'000'000, 5010, 5}, {100, 1010, 10, 0, 0}}, {{3}}};
  const Series series(raw, {1, 10, 1, 1}, {1e9}, 1);
  ASSERT_EQ(series.entries().size(), 2U);
  EXPECT_EQ(series.entries()[1].ticks, 5000);
  EXPECT_EQ(series.entries()[1].ticks_per_cycle, 1);
}

TEST(Series, TakesTheSpeedFromNearbyChainsAndTrustsNoCheckBesideSlowedOnes) {
  instruments::RawSeries raw{std::vector<instruments::Batch>(40, {130, 1010, 10, 5010, 5}), {{40}}};
  raw.batches[5].chain = 20'000;
  for (std::size_t row = 20; row < 30; ++row) raw.batches[row].chain = 1160;
  const Series series(raw, {1, 10, 1, 1}, {1e9}, 1);
  EXPECT_EQ(series.entries()[5].ticks_per_cycle, 1);
  EXPECT_EQ(std::ranges::min(series.checks()), 1);
}

TEST(SlowPaths, IncludeAThreadThatWaitedForTheEndOfAStretch) {
  const auto factor = [](std::uint64_t last_ticks) {
    instruments::RawSeries raw{std::vector<instruments::Batch>(101, {130, 1010, 10, 5010, 5}), {{101}}};
    raw.batches.back() = {130, 1010, 10, last_ticks, 0};
    SlowPaths paths({1e9}, {}, results::Unit::cycles);
    paths.add(Series(raw, {1, 10, 1, 1}, {1e9}, 1));
    return paths.factor(false).value;
  };
  EXPECT_DOUBLE_EQ(factor(1010), 1);
  EXPECT_DOUBLE_EQ(factor(50'010), 1.1);
}

TEST(AcrossWorkers, DriftAndLinkOrdersWidenTheInterval) {
  const std::vector drifting{99.0, 99.0, 99.0, 99.0, 101.0, 101.0, 101.0, 101.0};
  const std::vector mixed{99.0, 100.0, 101.0, 99.0, 100.0, 101.0, 99.0, 100.0, 101.0, 99.0, 100.0, 101.0};
  EXPECT_NEAR(margin_of(estimate_across_workers(drifting)), 1.837, 0.001);
  EXPECT_LT(margin_of(estimate_across_workers(mixed)), 1);
  const std::vector<std::size_t> orders{0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2};
  EXPECT_NEAR(margin_of(estimate_across_workers(mixed, orders)), 2.484, 0.001);
}

TEST(AcrossWorkers, TheEstimatorIsTheSameWhateverTheSamples) {
  EXPECT_DOUBLE_EQ(estimate_across_workers(std::vector<double>{100, 100, 100, 100, 150}).value, 100);
  EXPECT_DOUBLE_EQ(estimate_across_workers(std::vector<double>{100, 100, 100, 130, 130}).value, 110);
}

}  // namespace
}  // namespace probes
