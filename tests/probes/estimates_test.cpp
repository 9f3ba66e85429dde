// From batches to figures, on a simulated machine whose true costs are known.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "probes/collect/lr_save.hpp"
#include "probes/collect/stamping.hpp"
#include "probes/collect/timing.hpp"
#include "probes/estimate/sampling.hpp"

namespace probes {
namespace {

using instruments::Clock;
using results::Status;

// Its counter counts nanoseconds, in steps.
struct Simulated {
  static inline double now = 0;
  static inline double step = 1;
  static inline double cycle = 0.25;
  static inline double sibling = 1;  // how much a busy sibling slows all but the chain

  static std::uint64_t ticks() {
    now += 20;
    return std::llround(std::floor(now / step) * step);
  }
  static void chain(std::uint64_t turns) { now += turns * instruments::kAddsPerTurn * cycle; }
  static void check(std::uint64_t turns) { now += turns * instruments::kNopsPerTurn * cycle / 8 * sibling; }
  static void delay(std::uint64_t turns) { now += turns * cycle; }

  static Clock start(double step_ns) {
    step = step_ns;
    cycle = 0.25;
    sibling = 1;
    return {1e9, step, 20, cycle, cycle / 8};
  }
};

// 400 cycles a unit. `during_batch` changes the machine.
struct PlainWork {
  void run(std::uint64_t rounds) {
    Simulated::now += rounds * 400 * Simulated::cycle * Simulated::sibling;
    during_batch(batches++);
    done += rounds;
  }
  [[nodiscard]] std::uint64_t units() const { return done; }

  std::function<void(int)> during_batch;
  int batches = 0;
  std::uint64_t done = 0;
};

Totals timed(const std::function<void(int)>& during_batch, QuietFloor& floor) {
  const Clock clock = Simulated::start(10);
  const instruments::BatchPlan plan = batch_plan(clock, 1);
  PlainWork work{during_batch};
  instruments::NoWatcher watcher;
  TimedWorker worker;
  worker.timed = {run_batches<Simulated>(plan, 256, 40'000'000, work, watcher), plan};
  floor.add(worker.timed.checks());
  return totals_of({&worker, 1}, clock, {floor.level().value_or(0), true});
}

TEST(Total, IsInCoreCyclesWhateverTheCoresSpeed) {
  QuietFloor floor(std::nullopt);
  const Totals totals = timed([](int batch) { Simulated::cycle = 0.25 + batch * 1e-5; }, floor);
  EXPECT_NEAR(totals.cycles.at(0), 400, 0.2);
  EXPECT_GT(totals.ns.at(0), 101);
  EXPECT_NEAR(floor.level().value_or(0), 0.125, 0.001);
}

TEST(Total, LeavesOutABusySibling) {
  QuietFloor floor(std::nullopt);
  const Totals totals = timed([](int batch) { Simulated::sibling = batch % 100 < 70 ? 1.4 : 1; }, floor);
  EXPECT_NEAR(totals.cycles.at(0), 400, 0.2);
  EXPECT_LT(totals.kept_batches, totals.batches * 0.35);
}

TEST(Total, LeavesOutInterruptsEvenInMostBatches) {
  QuietFloor floor(std::nullopt);
  const Totals totals = timed([](int batch) { Simulated::now += batch % 10 < 7 ? 30'000 : 0; }, floor);
  EXPECT_NEAR(totals.cycles.at(0), 400, 0.2);
}

TEST(Total, IsWithheldWhenTheCoreWasHardlyEverQuiet) {
  QuietFloor floor(std::nullopt);
  const Totals totals = timed([](int batch) { Simulated::sibling = batch % 200 < 8 ? 1 : 1.4; }, floor);
  EXPECT_NEAR(floor.level().value_or(0), 0.125, 0.001);
  EXPECT_TRUE(totals.cycles.empty());
}

TEST(Total, IsWithheldBesideASiblingThatNeverRests) {
  QuietFloor floor(0.16);
  const Totals totals = timed([](int) { Simulated::sibling = 2; }, floor);
  EXPECT_EQ(floor.level(), std::nullopt);
  EXPECT_TRUE(totals.cycles.empty());
}

TEST(QuietFloor, IsNotPulledDownByOneWorkersSlowedChains) {
  QuietFloor floor(std::nullopt);
  floor.add(std::vector(60, 0.127));
  floor.add(std::vector(900, 0.1333));
  floor.add(std::vector(20'000, 0.25));
  EXPECT_NEAR(floor.level().value_or(0), 0.1333, 0.0002);
  EXPECT_FALSE(Filter{floor.level()}.is_quiet({.check = 0.127}));
}

TEST(AcrossWorkers, AStrayOneIsTrimmedAndTwoGroupsAreAveraged) {
  std::vector<double> samples = {100, 101, 99, 100, 101, 99, 100, 101, 99, 150};
  EXPECT_NEAR(estimate_across_workers(samples).value, 100, 0.3);
  samples = {100, 100, 100, 100, 100, 100, 130, 130, 130, 130};
  EXPECT_DOUBLE_EQ(estimate_across_workers(samples).value, 112);
}

TEST(AcrossWorkers, DriftWidensTheInterval) {
  const results::Estimate drifting =
      estimate_across_workers(std::vector{99.0, 99.0, 99.0, 100.0, 100.0, 100.0, 101.0, 101.0, 101.0});
  const results::Estimate mixed =
      estimate_across_workers(std::vector{99.0, 100.0, 101.0, 99.0, 100.0, 101.0, 99.0, 100.0, 101.0});
  EXPECT_NEAR(drifting.high.value_or(0), 102.484, 0.001);
  EXPECT_NEAR(mixed.high.value_or(0), 100.666, 0.001);
}

// Takes the stamps as the hooks do. A switch lasts `period_ns` with them.
struct StampedWork {
  void stamp(int next) {
    const std::uint64_t now = Simulated::ticks();
    instruments::SpanTotal& total = batches.back().spans[current];
    total = {total.ticks + now - last, total.kept + 1, total.seen + 1};
    last = now;
    current = next;
  }
  void begin(std::size_t /*index*/) {
    batches.emplace_back();
    stamp(SPAN_OUTSIDE);
  }
  void end() { stamp(SPAN_NONE); }
  void run(std::uint64_t rounds) {
    for (done += rounds; rounds > 0; --rounds) {
      for (const auto& [span, ns] : {std::pair{SPAN_G_TO_G0, phase_ns},
                                     {SPAN_SCHEDULE, 30},
                                     {SPAN_EMPTY, 0},
                                     {SPAN_G0_TO_G, 0},
                                     {SPAN_OUTSIDE, period_ns - 130 - phase_ns}}) {
        stamp(span);
        Simulated::now += ns;
      }
    }
  }
  [[nodiscard]] std::uint64_t units() const { return done; }

  double phase_ns;
  double period_ns;
  std::vector<StampedWorker::Batch> batches{};
  std::uint64_t last = 0;
  std::uint64_t done = 0;
  int current = SPAN_NONE;
};

Figure stamped_phase(double phase_ns, double period_ns) {
  const Clock clock = Simulated::start(41.7);
  const instruments::BatchPlan plan = batch_plan(clock, 1);
  std::vector<StampedWorker> workers;
  for (int count = 0; count < 16; ++count) {
    StampedWork work{phase_ns, period_ns};
    const auto batches = run_batches<Simulated>(plan, 32, 12'000'000, work, work);
    workers.push_back({{batches, plan}, work.batches});
  }
  return alone_figure(kGToG0, metrics::alone_ns, alone_of(workers, clock, {})[kGToG0].ns, 41.7);
}

// The last four loops last a whole number of steps, so that only the batches' random starts save them.
TEST(CoarseClock, RecoversThreeNanosecondsWithStepsOf42OrSaysUnresolved) {
  int resolved = 0;
  for (const double period_ns : {200.0, 233.3, 271.9, 317.0, 4 * 41.7, 5 * 41.7, 6 * 41.7, 8 * 41.7}) {
    const Figure figure = stamped_phase(3, period_ns);
    EXPECT_EQ(figure.reading.status(), figure.reading.estimate() ? Status::ok : Status::unresolved);
    if (figure.reading.estimate()) {
      EXPECT_NEAR(figure.reading.estimate()->value, 3, 0.3) << period_ns;
      ++resolved;
    }
  }
  EXPECT_GE(resolved, 3);
}

TEST(Alone, IsUnresolvedWhenItsIntervalHoldsZero) {
  const Figure figure = alone_figure(kGToG0, metrics::alone_ns, {0.3, -0.2, 0.1, 0.4, -0.3, 0.2}, 0.01);
  EXPECT_EQ(figure.reading.status(), Status::unresolved);
  EXPECT_FALSE(figure.reading.estimate());
}

TEST(LrSave, MustStandClearOfTheSameCodeInAnotherLayout) {
  const std::vector<double> without = {10.0, 10.1, 10.0, 10.1};
  const Figure clear = lr_save_figure(metrics::alone_ns, std::vector{11.0, 11.1, 11.1, 11.0}, without);
  EXPECT_NEAR(clear.reading.estimate().value_or(results::Estimate{}).value, 1, 1e-9);

  const Figure swamped = lr_save_figure(metrics::alone_ns, std::vector{10.5, 12.5, 11.5, 10.6},
                                        std::vector{10.0, 12.0, 11.0, 10.1});
  EXPECT_EQ(swamped.reading.status(), Status::unresolved);
  EXPECT_EQ(lr_save_figure(metrics::alone_ns, without, without).reading.status(), Status::unresolved);
  EXPECT_EQ(lr_save_figure(metrics::alone_ns, std::vector{9.0, 9.1, 9.0, 9.1}, without).reading.status(),
            Status::unresolved);
}

}  // namespace
}  // namespace probes
