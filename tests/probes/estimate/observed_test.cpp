#include "probes/estimate/observed.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace probes {
namespace {

using namespace std::chrono_literals;
using results::Status;

std::vector<ObservedWorker> workers_of(std::size_t count, std::uint64_t ns, bool intruded = false) {
  return {count, {std::vector<std::uint64_t>(750, ns), Moves{3, 4}, intruded}};
}

Observations wakeup(std::vector<ObservedWorker> workers) {
  return {{true, true, true, {}, {metrics::thread_wake_ns, metrics::steal_ns, metrics::thief_sleep_ns}},
          std::move(workers),
          {workers_of(4, 15), workers_of(4, 20)}};
}

Reading reading_of(const Observations& observations, const Metric& metric) {
  const Figures figures = observations.figures();
  return std::ranges::find(figures, metric.name, &Figure::metric)->reading;
}

TEST(Observations, SplitTheMedianIntoStagesThatAddUp) {
  const Observations seen = wakeup(workers_of(14, 90));
  EXPECT_EQ(reading_of(seen, metrics::thread_wake_ns).value(), 15);
  EXPECT_EQ(reading_of(seen, metrics::steal_ns).value(), 5);
  EXPECT_EQ(reading_of(seen, metrics::thief_sleep_ns).value(), 70);
  EXPECT_EQ(reading_of(seen, metrics::ns).value(), 90);
  EXPECT_EQ(reading_of(seen, metrics::moved_share).value(), 0.75);
}

TEST(Observations, LeaveOutAFewIntrudedWorkersAndAreDisturbedByMany) {
  Observations seen = wakeup(workers_of(14, 90));
  seen.workers.push_back(workers_of(1, 9000, true).front());
  EXPECT_EQ(reading_of(seen, metrics::p999_ns).value(), 90);
  EXPECT_EQ(reading_of(seen, metrics::p999_ns).status(), Status::ok);
  for (const Figure& figure : wakeup(workers_of(14, 90, true)).figures()) {
    if (figure.metric == "thief_sleep_ns" || (figure.method == "watched" && figure.metric != "cpu_ns")) {
      EXPECT_EQ(figure.reading.status(), Status::disturbed) << figure.metric;
    }
  }
}

std::vector<ObservedWorker> at_distance(std::vector<ObservedWorker> workers, double ns) {
  for (ObservedWorker& worker : workers) worker.distance = {ns, ns};
  return workers;
}

TEST(Observations, KeepToOneDistanceBetweenTheCpusAndSayWhich) {
  Observations seen = wakeup(at_distance(workers_of(14, 90), 40));
  std::ranges::copy(at_distance(workers_of(6, 97), 200), std::back_inserter(seen.workers));
  EXPECT_EQ(reading_of(seen, metrics::p99_ns).value(), 90);
  EXPECT_EQ(reading_of(seen, metrics::transfer_ns).value(), 40);
  seen.stages.front() = at_distance(seen.stages.front(), 200);
  EXPECT_EQ(reading_of(seen, metrics::thread_wake_ns).status(), Status::disturbed);
  seen.timed_distance = 1000;
  EXPECT_EQ(reading_of(seen, metrics::p50_ns).status(), Status::disturbed);
}

TEST(Observations, HaveADisturbedMeanWhereOneWorkersStallsMakeMostOfIt) {
  Observations seen = wakeup(workers_of(6, 20));
  seen.workers.push_back(workers_of(1, 400).front());
  EXPECT_EQ(reading_of(seen, metrics::ns).status(), Status::disturbed);
  EXPECT_EQ(reading_of(seen, metrics::p50_ns).status(), Status::ok);
}

TEST(Observations, GoOnUntilTheLastPercentileIsResolvedOrTimeIsUp) {
  const Budget budget{policy::kFullEffort, 10s};
  EXPECT_TRUE(wakeup(workers_of(13, 90)).next_length(budget, 2s));
  EXPECT_FALSE(wakeup(workers_of(14, 90)).next_length(budget, 2s));
  EXPECT_FALSE(wakeup(workers_of(13, 90)).next_length(budget, 4s));
  EXPECT_TRUE(wakeup(workers_of(1, 90)).next_length({policy::kFullEffort, 1ms}, 100ms));
  EXPECT_FALSE(wakeup(workers_of(2, 90)).next_length({policy::kFullEffort, 1ms}, 100ms));
}

}  // namespace
}  // namespace probes
