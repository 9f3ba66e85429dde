#include "results/compare/compare.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "results/writers.hpp"
#include "tests/results/examples.hpp"

namespace {

using results::Gate;
using results::Status;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using tests::joined;
using tests::run_of;
using tests::with_times;
using Runs = std::vector<results::Run>;

Runs with_ids(Runs runs, const std::string& stem) {
  for (results::Run& run : runs) {
    for (results::Row& row : run.rows) row.run_id = stem + std::to_string(&run - runs.data());
  }
  return runs;
}

// Two files, "base" and "head".
struct Pair {
  Pair(Runs base_runs, Runs head_runs, std::string_view metric = {})
      : base(with_ids(std::move(base_runs), "base")),
        head(with_ids(std::move(head_runs), "head")),
        comparison(results::compare(
            {{"base", results::measurements_of(base)}, {"head", results::measurements_of(head)}}, metric)) {}
  Pair(const results::Run& base_run, const results::Run& head_run, std::string_view metric = {})
      : Pair(Runs{base_run}, Runs{head_run}, metric) {}

  [[nodiscard]] results::Contrast contrast(std::string_view phase = "total",
                                           std::string_view metric = {}) const {
    const results::Match& match = comparison.matches.at(0);
    return {match, match.others.at(0), phase, metric.empty() ? match.metric : metric};
  }
  [[nodiscard]] Gate gate(double limit = 0.03) const { return results::gate_of(comparison, limit); }
  [[nodiscard]] std::string table() const { return results::write_comparison_table(comparison); }

  Runs base;
  Runs head;
  results::Comparison comparison;
};

auto refuses(const std::string& words) {
  return testing::ThrowsMessage<std::invalid_argument>(HasSubstr(words));
}

void expect_undecided(const Gate& gate, const std::string& words) {
  ASSERT_EQ(gate.outcome(), Gate::undecided) << words;
  EXPECT_THAT(gate.findings.front().text, HasSubstr(words));
}

Runs runs_with_totals(const std::vector<double>& totals) {
  Runs runs;
  for (const double total : totals) runs.push_back(run_of({.schedule = total - 300}));
  return runs;
}

const results::Run arm = run_of({.label = "V2",
                                 .arch = "arm64",
                                 .cpu_model = "V2",
                                 .schedule = 50,
                                 .gigahertz = 2,
                                 .schedule_instructions = 300,
                                 .floor = 0.2});

TEST(Comparison, JudgesCyclesOnOneCpuModel) {
  EXPECT_EQ(Pair(run_of(), run_of({.schedule = 124})).contrast().verdict, "slower");
  EXPECT_EQ(Pair(run_of(), run_of({.schedule = 80})).contrast().verdict, "faster");
  EXPECT_EQ(Pair(run_of(), run_of({.schedule = 101})).contrast().verdict, "no clear difference");
  EXPECT_EQ(Pair(run_of(), run_of({.gigahertz = 3})).contrast().verdict, "no clear difference");
  EXPECT_THAT(Pair(run_of(), run_of({.gigahertz = 2})).table(),
              ContainsRegex("\n  ns +100.0 +200.0 +2.000× .* not judged\n"));
  EXPECT_THAT(Pair(run_of(), run_of({.schedule = 124})).table(),
              ContainsRegex("\ntotal +400.0 +424.0 +1.060× +0.004 +slower\n"));
}

TEST(Comparison, JudgesTimeAcrossModelsAndNeverCallsFewerFaster) {
  const Pair pair(run_of(), arm);
  EXPECT_DOUBLE_EQ(pair.contrast().ratio->value, 1.75);
  EXPECT_EQ(pair.contrast().verdict, "slower");
  EXPECT_EQ(pair.contrast("total", "cycles").verdict, "fewer");
  EXPECT_EQ(pair.contrast("total", "instructions").verdict, "fewer");
  EXPECT_THAT(pair.table(), ContainsRegex("\n  unfiltered_ns +125.0 +218.8"));
  const Pair emulated(run_of(), with_times(arm, Status::emulated));
  EXPECT_EQ(emulated.comparison.matches[0].metric, "instructions");
  EXPECT_THAT(emulated.table(), Not(ContainsRegex("× .*faster")));
}

TEST(Comparison, JudgesTimeWhereAScenarioHasNoCycles) {
  results::Run waiting = run_of();
  std::erase_if(waiting.rows, [](const results::Row& row) { return row.metric == "cycles"; });
  const Pair pair(waiting, waiting);
  EXPECT_EQ(pair.comparison.matches[0].metric, "ns");
  EXPECT_EQ(pair.gate().outcome(), Gate::pass);
}

// The bounds are the roots of Fieller's equation, found numerically with SciPy.
TEST(Comparison, PoolsRunsWithAnIntervalAcrossThem) {
  const Pair pair(runs_with_totals({400, 404, 396, 402}), runs_with_totals({420, 430, 425}));
  EXPECT_NEAR(pair.contrast().ratio->value, 1.061174, 1e-6);
  EXPECT_NEAR(*pair.contrast().ratio->low, 1.03639, 1e-4);
  EXPECT_NEAR(*pair.contrast().ratio->high, 1.08629, 1e-4);
  EXPECT_THAT(pair.table(), Not(HasSubstr("single run")));
  EXPECT_THAT(Pair(pair.base, Runs{run_of()}).table(), HasSubstr("single run of head"));
}

TEST(Comparison, RunsThatAgreeByLuckAreNoSurerThanTheirOwnIntervals) {
  EXPECT_EQ(Pair(runs_with_totals({400, 400}), runs_with_totals({400.2, 400.2})).contrast().verdict,
            "no clear difference");
}

TEST(Comparison, LeavesDisturbedRunsOutOfAPool) {
  Runs head = runs_with_totals({400, 401, 402});
  head.push_back(with_times(run_of({.schedule = 300, .floor = 0.1}), Status::disturbed));
  const Pair pair(runs_with_totals({400, 401, 402}), head);
  EXPECT_EQ(pair.contrast().other.value(), 401);
  EXPECT_EQ(pair.gate().outcome(), Gate::pass);
  EXPECT_THAT(pair.table(), HasSubstr("Disturbed runs were left out of the pool of head"));
}

TEST(Comparison, ABaseThatMayBeZeroGivesNoInterval) {
  const auto counted = [](double margin) {
    return joined(run_of(),
                  {{}, {}, true, {tests::row_of({}, "total", "perf:faults", 5, margin, "counter")}});
  };
  const Pair pair(counted(2), counted(0.01), "perf:faults");
  EXPECT_FALSE(pair.contrast().ratio->low);
  EXPECT_EQ(pair.contrast().verdict, "no clear difference");
}

TEST(Comparison, LinesUpGoVersionsAndPairsLikeWithLike) {
  const auto go = [](const char* version, double schedule) {
    return run_of({.runtime = "go", .runtime_version = version, .schedule = schedule});
  };
  const Pair versions(go("go1.19", 100), go("go1.26", 200));
  EXPECT_DOUBLE_EQ(versions.contrast().ratio->value, 1.25);
  EXPECT_THAT(results::differences_of(versions.comparison),
              ElementsAre("Different version of go: go1.19 (base); go1.26 (head)."));

  const Pair both(joined(go("go1.19", 100), go("go1.26", 200)), joined(go("go1.26", 200), go("go1.19", 100)));
  EXPECT_EQ(both.gate().passed, 2);
  const Pair archs(run_of(), joined(arm, run_of()));
  EXPECT_EQ(archs.contrast().ratio->value, 1);
  EXPECT_THAT(archs.table(), ContainsRegex("only in\n.*gmp, arm64 +head\n"));
}

TEST(Comparison, MakesASideOfEachLabelInOneRun) {
  const Runs runs{joined(run_of({.label = "old"}), run_of({.label = "new", .schedule = 140}))};
  const results::Comparison comparison = results::compare(results::sides_by_label(runs));
  EXPECT_THAT(results::write_comparison_csv(comparison),
              ContainsRegex("\nold,new,[^\n]*,total,cycles,400,[^\n]*,1.1,[^\n]*,slower,yes\n"));
}

TEST(Comparison, PointsOutDifferencesThatMatter) {
  results::Run other = run_of();
  EXPECT_THAT(results::differences_of(Pair(run_of(), other).comparison), testing::IsEmpty());
  other.tool["compiler"] = "Clang 14";
  other.machine["hypervisor"] = "KVM";
  other.machine["smt"] = "off";
  for (results::Row& row : other.rows) row.method = row.metric == "cycles" ? "counter" : row.method;
  EXPECT_THAT(results::differences_of(Pair(run_of(), other).comparison),
              ElementsAre("Different compiler: GCC 12 (base); Clang 14 (head).",
                          "Different hypervisor: not recorded (base); KVM (head).",
                          "Different SMT: on (base); off (head).",
                          "Different kinds of cycles: estimated (base); counted (head)."));
}

TEST(Comparison, NamesOnlyTheMitigationsThatDiffer) {
  results::Run base = run_of();
  results::Run head = run_of();
  base.machine["mitigations"] = "mds: Vulnerable | spectre_v1: Mitigation: barriers | tsa: Vulnerable";
  head.machine["mitigations"] = "mds: Mitigation: Clear buffers | spectre_v1: Mitigation: barriers";
  EXPECT_THAT(results::differences_of(Pair(base, head).comparison),
              ElementsAre("Different mitigations: mds, tsa."));
}

TEST(Comparison, RefusesSidesWithNothingInCommonAndUnknownMetrics) {
  EXPECT_THAT([] { Pair(run_of(), run_of({.goroutines = 3})); }, refuses("nothing in common"));
  EXPECT_THAT([] { Pair(run_of(), results::Run{}); }, refuses("head has no measurements"));
  EXPECT_THAT([] { Pair(run_of(), run_of(), "cylces"); },
              refuses("choose from cycles, instructions, ns, unfiltered_ns"));
  EXPECT_EQ(Pair(run_of(), run_of(), "NS").comparison.matches[0].metric, "ns");
}

TEST(Comparison, JsonAndCsvListWhatOnlyOneSideHas) {
  Pair pair(joined(run_of(), run_of({.scenario = "old"})), joined(run_of(), run_of({.scenario = "new"})));
  pair.comparison.gate = pair.gate();
  const auto document = nlohmann::json::parse(results::write_comparison_json(pair.comparison));
  EXPECT_EQ(document["gate"]["outcome"], "undecided");
  EXPECT_EQ(document["sides"][1]["cpu_models"][0], "Zen");
  EXPECT_EQ(document["rows"].size(), 3 * run_of().rows.size());
  const std::string csv = results::write_comparison_csv(pair.comparison);
  EXPECT_THAT(csv, HasSubstr(",old,2,1,0,0,total,instructions,1000,1000,1000,1,,,,0,switch,,,,missing,no\n"));
  EXPECT_THAT(csv, HasSubstr(",new,2,1,0,0,total,instructions,,,,0,1000,1000,1000,1,switch,,,,missing,no\n"));
}

TEST(Gate, FailsOnlyOnAProvedRegressionAndNamesThePhase) {
  const Gate gate = Pair(run_of(), run_of({.schedule = 124})).gate();
  ASSERT_EQ(gate.outcome(), Gate::regression);
  EXPECT_EQ(gate.findings[0].text,
            "chan-pingpong, 2 goroutines on 1 P, gmp, in head: slower, from 400.0 to 424.0 cycles, +6.0% "
            "(95% interval +5.6% to +6.4%); "
            "schedule moved most, from 100.0 to 124.0 cycles");
  EXPECT_EQ(Pair(run_of(), run_of({.schedule = 108})).gate().outcome(), Gate::pass);
  EXPECT_EQ(Pair(run_of(), run_of({.schedule = 10})).gate().outcome(), Gate::pass);
  expect_undecided(Pair(run_of(), run_of({.schedule = 111})).gate(), "undecided");
  expect_undecided(Pair(run_of(), run_of({.schedule = 113})).gate(), "undecided");
}

TEST(Gate, CannotJudgeWhatIsDisturbedMissingOrInOtherUnits) {
  const results::Run slow = run_of({.schedule = 200});
  const results::Run two = joined(run_of(), run_of({.scenario = "yield"}));
  expect_undecided(Pair(run_of(), with_times(slow, Status::disturbed)).gate(),
                   "disturbed in head: the reason");
  expect_undecided(Pair(with_times(run_of(), Status::disturbed), slow).gate(), "disturbed in base");
  expect_undecided(Pair(run_of(), with_times(slow, Status::unavailable), "ns").gate(), "unavailable in head");
  expect_undecided(Pair(run_of(), with_times(slow, Status::unavailable)).gate(), "unavailable in head");
  expect_undecided(Pair(with_times(slow, Status::emulated), with_times(slow, Status::emulated)).gate(),
                   "--metric instructions");
  expect_undecided(Pair(two, run_of()).gate(), "yield, 2 goroutines on 1 P, gmp: only in base");
  expect_undecided(Pair(run_of(), two).gate(), "only in head");
  const Pair units(run_of(), run_of({.per = "call", .schedule = 200}));
  expect_undecided(units.gate(), "per switch and the other per call");
  EXPECT_FALSE(units.contrast().ratio);

  results::Run bare = slow;
  for (results::Row& row : bare.rows) tests::set_reading(row, {*row.reading.value(), {}, {}});
  expect_undecided(Pair(run_of(), bare).gate(), "no interval");
}

TEST(Gate, AProvedRegressionOutranksWhatCannotBeJudged) {
  const results::Run yield = run_of({.scenario = "yield"});
  const Gate gate =
      Pair(joined(yield, run_of()), joined(with_times(yield, Status::disturbed), run_of({.schedule = 200})))
          .gate();
  EXPECT_EQ(gate.outcome(), Gate::regression);
  EXPECT_THAT(results::gate_lines(gate, 5), ElementsAre("Regression above 3% in 1 of 2 totals:",
                                                        HasSubstr("slower"), HasSubstr("Not judged: yield")));
}

TEST(Gate, ABusyNeighbourIsNeitherARegressionNorAPass) {
  expect_undecided(Pair(run_of(), run_of({.schedule = 200, .floor = 0.1})).gate(),
                   "quiet floors differ by 25%, so head");
  expect_undecided(Pair(run_of({.floor = 0.1}), run_of()).gate(), "so base had a busy neighbour");
  EXPECT_EQ(Pair(run_of({.floor = 0.1}), run_of({.schedule = 200})).gate().outcome(), Gate::regression);
  EXPECT_EQ(Pair(run_of(), run_of({.floor = 0.081})).gate().outcome(), Gate::pass);
}

TEST(Gate, InstructionsHaveNoNoise) {
  const auto outcome = [](double instructions, double limit) {
    const results::Run head =
        with_times(run_of({.schedule_instructions = instructions, .floor = 0.1}), Status::disturbed);
    return Pair(run_of(), head, "instructions").gate(limit).outcome();
  };
  EXPECT_EQ(outcome(440, 0), Gate::pass);
  EXPECT_EQ(outcome(440.125, 0), Gate::regression);
  EXPECT_EQ(outcome(470, 0.03), Gate::pass);
  EXPECT_EQ(outcome(471, 0.03), Gate::regression);
}

TEST(Gate, NeedsAChosenMetricAcrossCpuModels) {
  EXPECT_THAT([] { static_cast<void>(Pair(run_of(), arm).gate()); },
              refuses("different CPU models, Zen (amd64) and V2 (arm64)"));
  EXPECT_EQ(Pair(run_of(), arm, "ns").gate().outcome(), Gate::regression);
  EXPECT_EQ(Pair(run_of(), arm, "cycles").gate().outcome(), Gate::pass);
  const Runs mixed{run_of(), run_of({.cpu_model = "Zen 2"})};
  EXPECT_THAT([&] { static_cast<void>(Pair(mixed, mixed).gate()); }, refuses("different CPU models"));
}

TEST(Gate, NeverPassesOnNothing) {
  results::Run run = run_of();
  run.rows.push_back(tests::row_of({}, "schedule", "alone_ns", 30, 0.01, "stamped"));
  EXPECT_THAT([&] { static_cast<void>(Pair(run, run, "alone_ns").gate()); }, refuses("no total in alone_ns"));
  const Runs three{run_of({.label = "a"}), run_of({.label = "b"}),
                   run_of({.label = "c", .scenario = "yield"})};
  EXPECT_THAT([&] { results::gate_of(results::compare(results::sides_by_label(three)), 0.03); },
              refuses("c has nothing in common with a"));
}

TEST(Gate, TwoInterruptedRunsDoNotPass) {
  results::Run cut = run_of();
  cut.complete = false;
  expect_undecided(Pair(cut, cut).gate(), "stopped early");
}

TEST(Gate, RatioIntervalsHoldTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(1);
  const auto measured = [&](double truth, double deviation) {
    results::Row row = tests::row_of({}, "total", "cycles", truth, 0.1, "timed-estimated");
    std::vector<double> samples(15);
    for (double& sample : samples) sample = std::normal_distribution(truth, deviation)(random);
    tests::set_reading(row, results::mean_estimate(samples), samples);
    return results::Run{{}, {}, true, {row}};
  };
  int held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const Pair pair(measured(400, 2), measured(424, 4));
    held += pair.contrast().ratio->low < 1.06 && pair.contrast().ratio->high > 1.06;
    ASSERT_EQ(pair.gate().outcome(), Gate::regression);
  }
  EXPECT_NEAR(held, 1900, 35);
}

}  // namespace
