#include "probes/estimate/stopping.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/results/property.hpp"

namespace probes {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

const Budget kUsual{policy::kFullEffort, 10s};

Standing standing(double usual_margin, double slow_paths_margin, bool workers = true,
                  bool long_enough = true) {
  Standing made;
  made.total.usual_margin = usual_margin;
  made.total.slow_paths_margin = slow_paths_margin;
  made.total.enough_workers = workers;
  made.total.enough_long = long_enough;
  return made;
}

Spent run(const Budget& budget, nanoseconds worker, const Standing& always) {
  Spent spent;
  for (Turn turn{}; (turn = next_turn(budget, spent, true, [&] { return always; })) != Turn::stop;) {
    spent.add(turn, worker + (turn == Turn::time_long ? long_length(budget, spent) : 0s));
  }
  return spent;
}

TEST(Stopping, EndsAtTheLeastTimeOnAQuietMachine) {
  const Spent spent = run(kUsual, 15ms, standing(0.002, 0.002));
  EXPECT_GE(spent.time, kUsual.least_time());
  EXPECT_LE(spent.time, kUsual.least_time() + 15ms);
  EXPECT_EQ(spent.long_timed, 1U);
  EXPECT_NEAR(1.0 * spent.timed / policy::kTimedForEachStamped, spent.stamped, 1);
}

TEST(Stopping, SpendsExtraTimeOnWhatIsUncertain) {
  const Spent scattered = run(kUsual, 15ms, standing(0.01, 0.001));
  EXPECT_EQ(scattered.long_timed, 1U);
  EXPECT_NEAR(1.0 * scattered.time / kUsual.least_time(), policy::kMostExtension, 0.1);
  EXPECT_GT(run(kUsual, 15ms, standing(0.001, 0.01)).long_timed, 2U);
}

TEST(Stopping, WaitsForQuietUntilTheTimeIsUp) {
  Standing no_stamps = standing(0, 0);
  no_stamps.enough_stamped = false;
  for (const Standing& lacking : {standing(0, 0, false), standing(0, 0, true, false), no_stamps}) {
    EXPECT_NEAR(1.0 * run(kUsual, 15ms, lacking).time / kUsual.max_time, 1, 0.02);
  }
}

TEST(Stopping, RunsJustTwoOfVerySlowWorkers) {
  const Spent spent = run(kUsual, 8s, standing(0, 0));
  EXPECT_EQ(spent.timed + spent.stamped, 1U);
  EXPECT_EQ(spent.long_timed, 1U);
}

TEST(Stopping, AlwaysRunsALongWorkerAndNeverOverrunsFar) {
  tests::expect_property([] {
    const Budget budget{policy::kFullEffort, *rc::gen::inRange(1, 20'000) * 1ms};
    const nanoseconds worker = *rc::gen::inRange(10, 3000) * 1ms;
    const Spent spent = run(budget, worker,
                            standing(*rc::gen::inRange(0, 100) / 1e4, *rc::gen::inRange(0, 100) / 1e4,
                                     *rc::gen::arbitrary<bool>(), *rc::gen::arbitrary<bool>()));
    RC_ASSERT(spent.timed >= 1U && spent.long_timed >= 1U);
    RC_ASSERT(spent.time <= std::max(budget.max_time, policy::kLongestOverrun) + 2 * worker);
    RC_ASSERT(spent.time >= policy::kLongestOverrun || spent.stamped >= policy::kFewestWorkers);
  });
}

}  // namespace
}  // namespace probes
