#include "probes/estimate/distance.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/probes/estimate/simulated.hpp"
#include "tests/results/property.hpp"

namespace probes {
namespace {

using namespace std::chrono_literals;
using results::Status;

constexpr Distance kNear{40, 44};
constexpr Distance kFar{200, 210};
constexpr Distance kMoved{40, 200};

TEST(Distance, IsOneThatWasSeenAndHeld) {
  EXPECT_EQ(usual_distance(std::vector{kNear, kFar, kNear, kFar}), 40);
  EXPECT_EQ(usual_distance(std::vector{kMoved, kMoved, kFar, Distance{}}), 200);
  EXPECT_EQ(usual_distance(std::vector{Distance{}}), std::nullopt);
  EXPECT_EQ(transfer_figure(std::vector{kFar, kNear, kFar, kMoved}).reading.value(), 200);
  EXPECT_EQ(transfer_figure(std::vector{kMoved, Distance{}}).reading.status(), Status::unresolved);
}

// Its workers take 400 cycles, or 1,400 where they end far apart.
Timings timings_at(const std::vector<Distance>& pattern) {
  const auto distance_of = [&](std::size_t process) { return pattern[process % pattern.size()]; };
  const auto work_of = [&](std::size_t process) {
    return SimulatedWork{.layout = distance_of(process).after_ns > 100 ? 3.5 : 1};
  };
  Timings timings = SimulatedJob({}, work_of, {{150ms, 1}, 150ms}).timings;
  for (std::size_t process = 0; process < timings.timed.size(); ++process) {
    timings.timed[process].distance = distance_of(process);
    timings.sampled.push_back({timings.timed[process].series});
  }
  return timings;
}

TEST(Distance, ATotalIsThatOfOneDistanceAndNeverAMixture) {
  tests::expect_property([] {
    auto pattern = *rc::gen::container<std::vector<Distance>>(3, rc::gen::element(kNear, kFar, kMoved));
    pattern.insert(pattern.begin(), *rc::gen::element(kNear, kFar));
    const Timings kept = timings_at(pattern).at_one_distance();
    const bool is_far = transfer_figure(distances_of(kept.timed)).reading.value() > 100;
    RC_ASSERT(std::abs(kept.standing(Simulated::kFloor).total.mean.value / (is_far ? 1400 : 400) - 1) < 0.02);
    RC_ASSERT(kept.sampled.size() == kept.timed.size());
  });
}

TEST(Distance, ATotalIsDisturbedIfTheCpusMovedInEveryWorker) {
  EXPECT_FALSE(timings_at({kMoved}).at_one_distance().standing(Simulated::kFloor).total.is_quiet());
}

}  // namespace
}  // namespace probes
