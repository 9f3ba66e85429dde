#include <nlohmann/json.hpp>

#include "results/model/text.hpp"
#include "tests/results/pair.hpp"
#include "tests/results/written.hpp"

namespace tests {
namespace {

using results::Gate;
using results::Status;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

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

TEST(Comparison, JudgesAShortPhaseByItsStampsOrCountsAndNeverByItsShare) {
  results::Run head = run_of();
  head.rows[1] = row_of({}, "g_to_g0", "cycles", 17, 0.01, "sampled-estimated");
  const Pair counted(run_of(), head);
  EXPECT_EQ(counted.contrast("g_to_g0").verdict, "not judged");
  EXPECT_FALSE(counted.contrast("g_to_g0").ratio);
  EXPECT_THAT(counted.table(), ContainsRegex("\ng → g0 instr. +22 +22 +1.000× +exact +same\n"));

  const Pair stamped(with_stamps(run_of()), with_stamps(head, 36));
  EXPECT_THAT(stamped.table(), ContainsRegex("\ng → g0 +24.0 +36.0 +1.500× +0.0.. +slower\n"));
  EXPECT_THAT(stamped.table(), ContainsRegex("\noutside +320.0 +320.0 "));
  EXPECT_THAT(counted.table(), ContainsRegex("\noutside\\* +280.0 +280.0 "));
  const std::string csv = results::write_comparison_csv(stamped.comparison);
  EXPECT_THAT(csv, ContainsRegex(",g_to_g0,cycles,[^\n]*,switch,,,,not judged,no\n"));
  EXPECT_THAT(csv, ContainsRegex(",g_to_g0,alone_cycles,[^\n]*,slower,yes\n"));
}

TEST(Comparison, NeverJudgesOrPoolsAcrossAChangeOfMeaning) {
  const results::Run old = run_of({.schedule = 20, .version = "0.1.0"});
  EXPECT_EQ(Pair(old, run_of()).contrast().verdict, "meaning changed");
  EXPECT_FALSE(Pair(old, run_of()).contrast().ratio);
  EXPECT_EQ(Pair(old, run_of()).contrast("total", "unfiltered_ns").verdict, "slower");
  EXPECT_EQ(Pair(run_of({.version = "0.10.0"}), run_of({.version = "0.3.0"})).contrast().verdict,
            "no clear difference");
  for (const Runs& mixed : {Runs{old, run_of()}, Runs{run_of(), old}}) {
    const Pair pair(mixed, Runs{run_of()});
    EXPECT_EQ(pair.contrast().base.value(), 400);
    EXPECT_EQ(pair.contrast("total", "instructions").base.used.size(), 2);
    EXPECT_THAT(pair.table(), HasSubstr("Runs of an older gmpbench were left out of the pool of base"));
  }
}

TEST(Comparison, SetsAsideARuntimeThatWasOnlyMeasuredAlongside) {
  const Runs runs{joined(joined(run_of(), run_of({.label = "base", .runtime = "go"})),
                         run_of({.label = "head", .runtime = "go", .schedule = 200}))};
  const results::Comparison comparison = results::compare(results::sides_by_label(runs));
  EXPECT_EQ(comparison.sides.at(0).name, "base");
  EXPECT_EQ(results::gate_of(comparison, 0.03).outcome(), Gate::regression);
  EXPECT_EQ(results::gate_of(comparison, 0.5).outcome(), Gate::pass);
  EXPECT_THAT(results::write_comparison_table(comparison), ContainsRegex("\nthe runtime gmp +Zen\n"));
}

TEST(Comparison, SetsEachSideOfASeriesAgainstTheOneBefore) {
  const auto release = [](const char* label, double schedule) {
    return joined(run_of({.label = label, .schedule = schedule}),
                  run_of({.label = label, .scenario = "coro", .schedule = schedule}));
  };
  const Runs runs{run_of({.label = "a"}), release("b", 200), release("c", 200), release("d", 100)};
  const auto comparison = results::compare(results::sides_by_label(runs), {}, results::Against::previous);
  std::vector<std::string> totals;
  const auto document = nlohmann::json::parse(results::write_comparison_json(comparison));
  for (const auto& row : document["rows"]) {
    if (row["phase"] == "total" && row["metric"] == "cycles")
      totals.push_back(nlohmann::json::array({row["base"], row["side"], row["ratio"]}).dump());
  }
  EXPECT_THAT(totals, ElementsAre(R"(["a","b",1.25])", R"(["b","c",1])", R"(["c","d",0.8])",  // chan-pingpong
                                  R"(["a","b",null])", R"(["b","c",1])", R"(["c","d",0.8])"));
  EXPECT_THAT(results::write_comparison_table(comparison),
              ContainsRegex("\nd +400.0 +0.800× +0.003 +faster\n"));
  EXPECT_THAT(
      results::gate_lines(results::gate_of(comparison, 0.03), 9),
      ElementsAre(HasSubstr("in 1 of 6"), HasSubstr("in b against a: slower"), HasSubstr("missing from a")));
}

TEST(Comparison, FitsEightyColumnsWhateverTheNumberOfSides) {
  Runs runs;
  for (const char* label : {"results/the-first-run.json", "results/second.json", "c", "d", "e"}) {
    runs.push_back(with_latencies(with_stamps(run_of({.label = label, .scenario = "stack-growth"}))));
    if (runs.size() < 2) continue;
    const std::string text = results::write_comparison_table(results::compare(results::sides_by_label(runs)));
    for (const std::string& line : lines_of(text)) EXPECT_LE(results::display_width(line), 80) << line;
    EXPECT_THAT(text, HasSubstr("copies no"));
    if (runs.size() == 2) {
      EXPECT_THAT(text, ContainsRegex("\ntotal +400.0 +400.0 +1.000×"));
    }
  }
}

TEST(Copies, OfOneRunAreOneRunHoweverTheyWereFiltered) {
  const results::Run whole = joined(run_of(), run_of({.scenario = "yield"}));
  results::Run totals = whole;
  std::erase_if(totals.rows, [](const results::Row& row) { return row.phase != "total"; });
  EXPECT_EQ(results::without_copies({totals, whole, run_of()}), Runs{whole});
  EXPECT_EQ(results::without_copies({run_of(), run_of({.scenario = "yield"})}), Runs{whole});
  EXPECT_EQ(results::without_copies({run_of(), run_of({.run_id = "run2"})}).size(), 2);
  EXPECT_THAT(
      [] {
        results::without_copies({run_of(), run_of({.schedule = 1})});
      },
      refuses("run run1 is given twice with different figures"));
}

}  // namespace
}  // namespace tests
