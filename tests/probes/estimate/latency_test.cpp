#include "probes/estimate/latency.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/results/property.hpp"

namespace probes {
namespace {

using results::Reading;
using results::Status;
using Events = std::vector<std::uint64_t>;
namespace metrics = results::metrics;

Events one_to(std::uint64_t last) {
  Events events(last);
  std::iota(events.begin(), events.end(), 1);
  return events;
}

TEST(Latencies, GiveTheEventAtEachRank) {
  const Latencies latencies(std::vector{one_to(5000), one_to(5000)}, {});
  EXPECT_EQ(latencies.percentile(metrics::p50_ns, 0.5).value(), 2500);
  EXPECT_EQ(latencies.percentile(metrics::p99_ns, 0.99).value(), 4950);
  EXPECT_EQ(latencies.percentile(metrics::p999_ns, 0.999).value(), 4995);
  EXPECT_EQ(latencies.mean().value(), 2500.5);
  EXPECT_EQ(latencies.distribution().back(), (results::Percentile{1, 5000}));
}

TEST(Latencies, NeedTenMeasuredEventsBeyondAPercentile) {
  const auto p99_of = [](const Events& events) {
    return Latencies(std::vector<Events>{events}, 0).percentile(metrics::p99_ns, 0.99).status();
  };
  EXPECT_EQ(p99_of(one_to(1000)), Status::ok);
  EXPECT_EQ(p99_of(one_to(999)), Status::unresolved);
  Events with_stall(100, 10);
  with_stall.push_back(1'000'000);
  EXPECT_EQ(p99_of(with_stall), Status::unresolved);
  EXPECT_EQ(Latencies({}, {}).mean().status(), Status::unresolved);
}

// One stall in 2,000 events takes a third of the loop's time, so a third of evenly spread events meet it.
TEST(Latencies, MakeUpForTheEventsThatAStallKeptFromBeginning) {
  Events events(2000, 100);
  events.push_back(1'000'100);
  EXPECT_EQ(Latencies(std::vector<Events>{events}, {}).percentile(metrics::p99_ns, 0.99).value(), 100);
  const Latencies looped(std::vector<Events>{events}, 900);
  EXPECT_EQ(looped.percentile(metrics::p50_ns, 0.5).value(), 100);
  EXPECT_EQ(looped.percentile(metrics::p99_ns, 0.99).value(), 970'100);
}

TEST(Latencies, KeepAStallOfOneProcessInTheTail) {
  std::vector<Events> processes(10, Events(500, 100));
  std::fill_n(processes.front().begin(), 100, 9000);
  const Reading p99 = Latencies(processes, {}).percentile(metrics::p99_ns, 0.99);
  EXPECT_EQ(p99.value(), 9000);
  EXPECT_EQ(p99.low(), 100);
  EXPECT_EQ(Latencies(processes, {}).mean().value(), 278);
}

TEST(Latencies, IntervalsHoldTheTrueMedianThoughProcessesDiffer) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  int held = 0;
  for (int run = 0; run < 200; ++run) {
    std::vector<Events> processes(10, Events(40));
    for (Events& events : processes) {
      const double centre = 10'000 + 300 * normal(random);
      std::ranges::generate(events, [&] { return std::llround(centre + 200 * normal(random)); });
    }
    const Reading p50 = Latencies(processes, {}).percentile(metrics::p50_ns, 0.5);
    held += p50.low() <= 10'000 && 10'000 <= p50.high() ? 1 : 0;
  }
  EXPECT_GE(held, 180);
  EXPECT_LE(held, 198);
}

TEST(Latencies, RiseWithTheShareAndLieInTheirIntervals) {
  tests::expect_property([](bool looped) {
    const auto processes = *rc::gen::container<std::vector<Events>>(
        3, rc::gen::container<Events>(20, rc::gen::inRange<std::uint64_t>(1, 2000)));
    const Latencies latencies(processes, looped ? std::optional(50.0) : std::nullopt);
    RC_ASSERT(std::ranges::is_sorted(latencies.distribution(), {}, &results::Percentile::ns));
    const Reading p50 = latencies.percentile(metrics::p50_ns, 0.5);
    RC_ASSERT(p50.status() == Status::ok);
    RC_ASSERT((p50.low() <= p50.value() && p50.value() <= p50.high()));
  });
}

TEST(PartOfWait, IsADifferenceThatIsNoSurerThanItsSides) {
  const auto median = [](double ns) { return Reading::measured(metrics::p50_ns, {ns, ns - 3, ns + 4}); };
  EXPECT_EQ(part_of_wait(metrics::steal_ns, median(70), median(10)).estimate(),
            (results::Estimate{60, 55, 65}));
  EXPECT_EQ(part_of_wait(metrics::steal_ns, median(12), median(10)).status(), Status::unresolved);
  EXPECT_EQ(part_of_wait(metrics::steal_ns, median(70), median(10).disturbed("a hog")).status(),
            Status::disturbed);
}

TEST(MovedShare, IsTheMeanOfTheProcessesAndMayBeZero) {
  EXPECT_EQ(moved_share(std::vector<Moves>{{1, 4}, {30, 40}}).estimate(), (results::Estimate{0.5, 0, 1}));
  EXPECT_EQ(moved_share(std::vector<Moves>{{0, 4}, {0, 40}}).value(), 0);
  EXPECT_EQ(moved_share(std::vector<Moves>{{0, 0}}).status(), Status::unresolved);
}

}  // namespace
}  // namespace probes
