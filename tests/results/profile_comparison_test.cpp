#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "results/compare/profiles.hpp"
#include "results/profile_writers.hpp"
#include "tests/results/profile_example.hpp"
#include "tests/results/property.hpp"

namespace results {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;
using tests::figure;

template <typename Action>
void expect_refusal(Action action, const char* words) {
  EXPECT_THAT(action, testing::ThrowsMessage<std::invalid_argument>(HasSubstr(words)));
}

ProfileRow& row_of(Profile& profile, std::string_view name, std::string_view metric) {
  return *std::ranges::find_if(
      profile.rows, [&](const ProfileRow& row) { return row.name == name && row.metric == metric; });
}

Profile run_of(const std::string& label, int round, double cpu_ns, double switches = 4) {
  Profile profile = tests::example_profile();
  profile.label = label;
  profile.run_id = fmt::format("{}-{}", label, round);
  profile.sampling[round_fact] = std::to_string(round);
  row_of(profile, "all", "cpu_seconds").reading = figure(cpu_ns / 1e6);
  for (const auto& [metric, value] :
       {std::pair("ops", 1000.0), std::pair("cpu_ns_per_op", cpu_ns), std::pair("switches_per_op", switches),
        std::pair("ops_per_second", 1e9 / cpu_ns)}) {
    profile.rows.push_back({"total", "all", metric, figure(value)});
  }
  return profile;
}

// The machine's speed moves by up to 60% between rounds, and by 1% within one.
std::vector<Profile> experiment(double slowdown, int rounds = 8, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) { return low + (high - low) * random() / random.max(); };
  std::vector<Profile> runs;
  for (int round = 0; round < rounds; ++round) {
    const double drift = between(49'000, 79'000);
    runs.push_back(run_of("base", round, drift * between(0.995, 1.005)));
    runs.push_back(run_of("head", round, drift * between(0.995, 1.005) * slowdown));
  }
  return runs;
}

Gate gate(Profiles runs, std::string_view metric = {}) {
  return gate_of(compare_profiles(sides_by_label(runs), metric), 0.03, !metric.empty());
}

std::string table_of(Profiles runs) { return write_profiles_table(runs, {}); }

TEST(ProfileGate, TakingTurnsTakesTheMachinesDriftOut) {
  tests::expect_property([] {
    const bool slower = *rc::gen::arbitrary<bool>();
    RC_ASSERT(gate(experiment(slower ? 1.1 : 1, 5, *rc::gen::arbitrary<unsigned>())).outcome() ==
              (slower ? Gate::regression : Gate::pass));
  });
  std::vector<Profile> apart = experiment(1.1);
  for (Profile& run : apart) run.sampling.erase(round_fact);
  EXPECT_EQ(gate(apart).outcome(), Gate::undecided);
}

TEST(ProfileGate, SaysWhyItCannotJudge) {
  const auto reason = [](Profiles runs) {
    const Gate judged = gate(runs);
    return judged.outcome() == Gate::undecided ? judged.findings.front().text : "";
  };
  EXPECT_THAT(reason(experiment(2, 2)), HasSubstr("too few to tell"));
  std::vector<Profile> runs = experiment(1);
  for (Profile& run : runs) run.sampling[stopped_fact] = true;
  EXPECT_THAT(reason(runs), HasSubstr("stopped early"));
  for (Profile& run : runs) run.rows.erase(run.rows.end() - 4, run.rows.end());
  EXPECT_THAT(reason(runs), HasSubstr("no count of work"));
  EXPECT_THAT(table_of(runs), HasSubstr("cannot say which side costs less"));
}

TEST(ProfileGate, NeverJudgesAShareOrTimeOnAnotherCpu) {
  std::vector<Profile> runs = experiment(1);
  expect_refusal([&] { gate(runs, "cpu_share"); }, "a share is never judged");
  expect_refusal([&] { gate(runs, "ops_per_second"); }, "choose cpu_ns_per_op");
  for (Profile& run : runs) run.machine["cpu_model"] = run.label;
  expect_refusal([&] { gate(runs); }, "different CPU models");
  EXPECT_EQ(gate(runs, "switches_per_op").outcome(), Gate::pass);
}

TEST(ProfileGate, JudgesADelayThatTheBaseNeverHad) {
  std::vector<Profile> runs = experiment(1);
  EXPECT_EQ(gate(runs, "poll").outcome(), Gate::pass);
  for (Profile& run : runs) {
    if (run.label == "head") row_of(run, "poll", "p99_ns").reading = figure(1e7);
  }
  EXPECT_EQ(gate(runs, "poll").outcome(), Gate::regression);
  EXPECT_EQ(gate(runs, "delay").outcome(), Gate::pass);
  EXPECT_EQ(gate(runs, "throttled").outcome(), Gate::undecided);
}

TEST(ProfileComparison, ShowsFindingsThatWentAndTheLinesThatChanged) {
  std::vector<Profile> runs{run_of("base", 1, 1e5), run_of("head", 1, 5e4), run_of("head", 2, 5e4),
                            run_of("base", 2, 1e5)};
  for (Profile& run : std::span(runs).subspan(1, 2)) {
    run.findings.erase(run.findings.begin());
    std::erase_if(run.rows, [](const ProfileRow& row) { return row.name == tests::pool_site; });
  }
  const std::string table = table_of(runs);
  EXPECT_THAT(table, ContainsRegex("CPU time a unit +100.0 µs +50.0 µs +0.500× +exact +faster\n"));
  EXPECT_THAT(table, ContainsRegex("went +parking +2 → 0 +pool.\\(\\*Pool\\).Get pool.go:41\n"));
  EXPECT_THAT(table, ContainsRegex("stays +run_queue"));
  EXPECT_THAT(table, ContainsRegex("10.0 µs +0 +−10.0 µs +pool"));
  EXPECT_THAT(write_profiles_html(runs, {}), HasSubstr("runtime.gcDrain: 3.0 ms → 3.0 ms"));
  EXPECT_THAT(write_profiles_benchstat(runs, {}),
              HasSubstr("\nBenchmarkProfile/label=head/phase=total 1000 50000 cpu-ns/op 4 switches/op"));
}

TEST(ProfileComparison, NeverSetsTheLastReleasesSwitchingAgainstThisOnes) {
  std::vector<Profile> runs = experiment(1, 1);
  runs.front().tool["version"] = "0.2.0";
  EXPECT_THAT(table_of(runs), ContainsRegex("share of switching +25% +25% +meaning changed"));
  EXPECT_THAT(table_of(runs), Not(HasSubstr("pool.go")));
  for (Profile& run : runs) run.sampling.erase(round_fact);
  expect_refusal([&] { pools_of(runs); }, "before gmpbench 0.3.0");
}

// One function that starts at `start`, with these lines and what each of them calls.
Profile with_lines(std::uint32_t start, const std::map<std::uint32_t, const char*>& lines) {
  Profile profile;
  for (const auto& [line, callee] : lines) {
    profile.rows.push_back({"site", fmt::format("main.f f.go:{}", line), "cpu_share", figure(0.1)});
    profile.stacks.push_back({{{"main.f", "/src/f.go", line, false, start}, {callee}}, {1}});
  }
  return profile;
}

auto moved(const Profile& before, const Profile& after) {
  return moved_lines({"", {&before}}, {"", {&after}});
}

TEST(MovedLines, ALineIsKnownByItsOrderItsPlaceAndWhatItCalls) {
  const Profile before = with_lines(10, {{11, "send"}, {12, "send"}, {13, "receive"}});
  EXPECT_THAT(moved(before, before), testing::IsEmpty());
  EXPECT_THAT(moved(before, with_lines(11, {{13, "send"}})),
              ElementsAre(Pair("main.f f.go:12", "main.f f.go:13"),
                          Pair("main.f f.go:13", "main.f f.go:13 (old number)")));
  EXPECT_THAT(
      moved(before, with_lines(10, {{11, "send"}, {12, "lock"}, {13, "send"}, {14, "receive"}})),
      ElementsAre(Pair("main.f f.go:12", "main.f f.go:13"), Pair("main.f f.go:13", "main.f f.go:14")));
}

TEST(MovedLines, AnEditAboveMovesEveryLineAlike) {
  tests::expect_property([] {
    const std::uint32_t shift = *rc::gen::inRange(1U, 9U);
    const bool inside = *rc::gen::arbitrary<bool>();
    std::map<std::uint32_t, const char*> before;
    std::map<std::uint32_t, const char*> after;
    std::map<std::string, std::string> wanted;
    for (const std::uint32_t line :
         *rc::gen::container<std::vector<std::uint32_t>>(rc::gen::inRange(20U, 32U))) {
      after[line + shift] = before[line] = *rc::gen::element<const char*>("send", "receive");
      wanted[fmt::format("main.f f.go:{}", line)] = fmt::format("main.f f.go:{}", line + shift);
    }
    RC_ASSERT(moved(with_lines(10, before), with_lines(inside ? 10 : 10 + shift, after)) == wanted);
  });
}

TEST(Procs, NamesAWinnerOnlyWhereThereIsOne) {
  std::vector<Profile> runs = experiment(0.8);
  for (Profile& run : runs) {
    run.sampling[procs_fact] = run.label == "base" ? 1.0 : 2.0;
    run.label = run.label == "base" ? "GOMAXPROCS=1" : "GOMAXPROCS=2";
  }
  EXPECT_THAT(best_procs(compare_profiles(sides_by_label(runs))),
              ElementsAre(HasSubstr("Most units a second: GOMAXPROCS=2 ("),
                          HasSubstr("each unit: GOMAXPROCS=2 ("), HasSubstr("no clear difference")));
  EXPECT_THAT(table_of(runs), ContainsRegex("\nGOMAXPROCS=1 +40.0 ms\n"));
}

TEST(ProfilePool, RunsGiveMeansAndAllAreStored) {
  const std::vector<Profile> runs{run_of("a", 1, 90), run_of("a", 2, 100), run_of("a", 3, 110)};
  const Reading mean = pooled(pools_of(runs).at(0)).total("cpu_ns_per_op");
  EXPECT_EQ(mean.value(), 100);
  EXPECT_NEAR(*mean.high(), 124.84, 0.01);
  const std::vector<Profile> stored = experiment(1, 2);
  const std::vector<Profile> read = read_profiles(write_profiles_json(stored, {}));
  ASSERT_EQ(read.size(), stored.size());
  for (std::size_t run = 0; run < read.size(); ++run)
    EXPECT_EQ(write_profile_json(read[run], {}), write_profile_json(stored[run], {}));
}

TEST(ProfilePool, ReplicasAddUpAndWeighByTheirCpuTime) {
  std::vector<Profile> replicas(2, tests::example_profile());
  EXPECT_EQ(without_copies(replicas).size(), 1);
  Profile& idle = replicas.back();
  idle.findings.clear();
  row_of(idle, "all", "cpu_seconds").reading = figure(1);
  row_of(idle, "all", "cpu_share").reading = figure(0.75, 0.5, 1);
  row_of(idle, "run_queue", "p99_ns").reading = figure(9e7);
  std::erase_if(idle.rows, [](const ProfileRow& row) { return row.name == tests::pool_site; });
  expect_refusal([&] { without_copies(replicas); }, "given twice");
  Profile pool = pooled(pools_of(replicas).at(0));
  EXPECT_EQ(pool.total("cpu_seconds").value(), 5);
  EXPECT_DOUBLE_EQ(*pool.total("cpu_share").value(), 0.35);
  EXPECT_DOUBLE_EQ(*row_of(pool, tests::pool_site, "cpu_share").reading.value(), 0.08);
  EXPECT_EQ(row_of(pool, "run_queue", "seconds").reading.value(), 6);
  EXPECT_EQ(row_of(pool, "run_queue", "p99_ns").reading.value(), 9e7);
  EXPECT_EQ(pool.stacks.at(2).values.at(0), 6e9);
  EXPECT_THAT(pool.findings.at(0).text, HasSubstr("1 of 2 replicas"));
  idle.program = "another";
  expect_refusal([&] { pools_of(replicas); }, "one program");
}

}  // namespace
}  // namespace results
