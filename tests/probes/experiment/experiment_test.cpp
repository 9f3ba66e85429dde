#include "probes/profile/experiment/experiment.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "results/model/profile_pool.hpp"
#include "tests/results/profile_example.hpp"
#include "tests/results/property.hpp"

namespace profile {
namespace {

using results::Status;
using testing::ElementsAre;
using testing::HasSubstr;

// 4 s of CPU time in 10 s, a quarter of it switching.
Outcome counted(const Work& work, const std::string& output, Request request = {}, double wall_seconds = 10) {
  Outcome outcome{tests::example_profile(), {}};
  outcome.profile.sampling["wall_seconds"] = wall_seconds;
  request.command = {"program"};
  (request.load.empty() ? outcome.command_output : outcome.load_output) = output;
  prepare_count(work, request);
  add_unit_rows(work, request, outcome);
  return outcome;
}

results::Reading units_of(const Outcome& outcome) { return outcome.profile.total("ops"); }
Outcome by_pattern(const char* pattern, const std::string& output) { return counted({{}, pattern}, output); }

TEST(Work, EachFigureIsItsTotalOverTheCount) {
  const results::Profile profile = counted({2000, {}}, "").profile;
  EXPECT_EQ(profile.total("cpu_ns_per_op").value(), 2e6);
  EXPECT_EQ(profile.total("switching_ns_per_op").estimate(), (results::Estimate{5e5, 4.8e5, 5.2e5}));
  EXPECT_EQ(profile.total("ops_per_second").value(), 200);
  EXPECT_EQ(profile.total("switches_per_op").reason(), "it is not known");
  EXPECT_TRUE(counted({}, "12 requests\n").profile.group("total", "ops").empty());
}

TEST(Work, APatternTakesTheLastWholeNumber) {
  EXPECT_EQ(units_of(by_pattern(R"((\d+) requests in)", "  48213 requests in 2.00s, 5MB read\n")).value(),
            48213);
  EXPECT_EQ(units_of(by_pattern(R"(total, (\d+) done$)", "9 total, 7 done\r\n9 total, 8 done\r\n")).value(),
            8);
  EXPECT_EQ(units_of(by_pattern(R"(([\d,]+) rows)", "read 1,234,567 rows")).value(), 1'234'567);
  EXPECT_EQ(units_of(by_pattern(R"(ok,(\d+))", "ok,1234,56")).value(), 1234);
  EXPECT_THAT(by_pattern(R"((\d+) rows)", "none\n").failure, HasSubstr("matches no line"));
  EXPECT_THAT(by_pattern(R"((\d+) rows)", "0 rows\n").failure, HasSubstr("count of 0"));
  for (const auto& [pattern, line] :
       {std::pair(R"((\d+) rows)", "1,234 rows"), std::pair(R"(.*(\d+) rows)", "1234 rows"),
        std::pair(R"(rows: (\d+))", "rows: 1,234"), std::pair(R"(rows: (\d+))", "rows: 12k"),
        std::pair("rows", "5 rows")}) {
    EXPECT_THAT(by_pattern(pattern, line).failure, HasSubstr("not the whole of a number")) << line;
  }
  EXPECT_THROW(by_pattern("(", ""), std::invalid_argument);
}

TEST(Work, APatternReadsAnyCountBack) {
  tests::expect_property([] {
    const auto count = *rc::gen::inRange<std::uint64_t>(1, 1e15);
    RC_ASSERT(units_of(by_pattern(R"((\d+) done)", fmt::format("run 3: {} done\n", count))).value() == count);
  });
}

TEST(Work, ACountOfOtherWorkThanWasProfiledIsNotUsed) {
  Request cut_short;
  cut_short.load = "load";
  cut_short.seconds = 10;
  EXPECT_THAT(units_of(counted({5, {}}, "", cut_short)).reason(), HasSubstr("--duration"));
  Request delayed;
  delayed.delay_seconds = 1;
  EXPECT_THROW(counted({{}, R"(\d+)"}, "5", delayed), std::invalid_argument);
}

TEST(Work, GoBenchmarksCountWithTheirWarmUp) {
  const std::string line = "goos: linux\nBenchmarkA-2   \t 2400000\t       500.0 ns/op\t  0 B/op\nPASS\n";
  const auto units = [](const std::string& output, double seconds) {
    return units_of(counted({}, output, {}, seconds));
  };
  EXPECT_EQ(units(line, 1.71).value(), 3'410'101);
  EXPECT_EQ(units(line, 1.71).status(), Status::ok);
  EXPECT_EQ(units(line + "ok  \texample.com/a\t1.705s\n", 30).status(), Status::ok);
  EXPECT_EQ(units(line, 1.21).value(), 2'400'000);  // b.Loop, or a fixed count
  EXPECT_EQ(units(line, 2.6).status(), Status::disturbed);
  EXPECT_EQ(units("BenchmarkA-2 \tit prints\n 2400000\t 500 ns/op\n", 1.21).value(), 2'400'000);
  const Outcome two = counted({}, line + "BenchmarkB-2 \t 100\t 1e7 ns/op\n", {}, 2.72);
  EXPECT_EQ(units_of(two).value(), 3'410'202);
  EXPECT_THAT(two.profile.notes.back(), HasSubstr("blend 2 benchmarks"));
}

class Turns : public testing::Test {
 protected:
  // The fifth run does this.
  Runs run(const std::function<void(Outcome&)>& fifth) {
    return run_experiment(
        {{}, {{"a", {"./a"}}, {"b", {"./b"}, 2}}, 3, {10, {}}}, [&](const Request& request) {
          started.push_back(request.command.front() +
                            (request.environment.empty() ? "" : " " + request.environment.front()));
          Outcome outcome{tests::example_profile(), {}};
          if (started.size() == 5) fifth(outcome);
          return outcome;
        });
  }

  std::vector<std::string> started;
};

TEST_F(Turns, SidesGoForwardsAndBackwards) {
  const Runs runs = run([](Outcome&) {});
  const char* b = "./b GOMAXPROCS=2";
  EXPECT_THAT(started, ElementsAre("./a", b, b, "./a", "./a", b));
  const auto round = [&](int run) { return runs.profiles.at(run).sampling.at(results::round_fact); };
  EXPECT_TRUE(round(2) == round(3) && round(3) != round(4));
  EXPECT_THAT(runs.profiles.at(1).notes.back(), HasSubstr("ran with GOMAXPROCS at 8"));
}

TEST_F(Turns, WhateverEndsItKeepsTheFinishedRuns) {
  const std::function<void(Outcome&)> ends[] = {[](Outcome& outcome) { outcome.failure = "it broke"; },
                                                [](Outcome&) { throw std::invalid_argument("it broke"); },
                                                [](Outcome& outcome) { outcome.interrupted = true; }};
  for (const auto& end : ends) {
    started.clear();
    const Runs runs = run(end);
    EXPECT_EQ(started.size(), 5);
    ASSERT_EQ(runs.profiles.size(), 4);
    EXPECT_EQ(runs.failure, runs.interrupted ? "" : "run 3 of 3 of a: it broke");
    EXPECT_TRUE(runs.profiles.front().sampling.contains(results::stopped_fact));
  }
}

}  // namespace
}  // namespace profile
