#include <random>

#include "tests/results/pair.hpp"

namespace tests {
namespace {

using results::Gate;
using results::Status;
using testing::ElementsAre;
using testing::HasSubstr;

void expect_undecided(const Gate& gate, const std::string& words) {
  ASSERT_EQ(gate.outcome(), Gate::undecided) << words;
  EXPECT_THAT(gate.findings.front().text, HasSubstr(words));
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

TEST(Gate, OneWholeRunMakesUpForAnInterruptedOne) {
  Runs head = runs_with_totals({400, 401, 402});
  head[1].complete = false;
  EXPECT_EQ(Pair(runs_with_totals({400, 401, 402}), head).gate().outcome(), Gate::pass);
}

TEST(Gate, ARunCannotJudgeItself) {
  const Runs base{run_of({.run_id = "a"}), run_of({.run_id = "b"})};
  const Runs head{run_of({.run_id = "b"}), run_of({.run_id = "c"})};
  const auto comparison =
      results::compare({{"base", results::measurements_of(base)}, {"head", results::measurements_of(head)}});
  expect_undecided(results::gate_of(comparison, 0.5), "run b is on both sides");
  EXPECT_THAT(comparison.differences, ElementsAre(HasSubstr("The same run is in head and in its base")));
}

TEST(Gate, UsesEachMeasurementsOwnFloorAndTheRunsOnlyInAnOldFile) {
  const Runs run{joined(run_of({.label = "base"}), run_of({.label = "head", .schedule = 200, .floor = 0.1}))};
  expect_undecided(results::gate_of(results::compare(results::sides_by_label(run)), 0.03),
                   "floors differ by 25%");
  expect_undecided(Pair(run_of({.version = "0.1.0"}), run_of({.floor = 0.1, .version = "0.1.0"})).gate(),
                   "floors differ by 25%");
  results::Run unchecked = run_of({.floor = 0.1});
  for (results::Row& row : unchecked.rows) row.quiet_floor.reset();
  EXPECT_EQ(Pair(run_of(), unchecked).gate().outcome(), Gate::pass);
}

TEST(Gate, CannotJudgeTimesFromCpusAtDifferentDistances) {
  const auto at = [](double transfer_ns, double schedule) {
    results::Run run = run_of({.schedule = schedule});
    add_row(run, "total", "transfer_ns", transfer_ns, 0.01, "timed");
    return run;
  };
  expect_undecided(Pair(at(40, 150), at(200, 600)).gate(), "another distance");
  expect_undecided(Pair(at(200, 600), at(40, 150)).gate(), "another distance");
  EXPECT_EQ(Pair(at(40, 150), at(50, 600)).gate().outcome(), Gate::regression);
  EXPECT_EQ(Pair(at(40, 150), at(200, 150), "instructions").gate().outcome(), Gate::pass);
}

TEST(Gate, CannotJudgeOldAgainstNewWhereTheMeaningChanged) {
  const auto gate = [](const char* scenario, const char* metric) {
    const auto run = [scenario](const char* version) {
      results::Run made = with_stamps(run_of({.scenario = scenario, .version = version}));
      add_row(made, "total", "resident_bytes", 4000, 0.001, "resident");
      return made;
    };
    return Pair(run("0.1.0"), run("0.2.0"), metric).gate(0.5);
  };
  for (const char* metric : {"", "ns", "cycles", "resident_bytes"})
    expect_undecided(gate("yield", metric), "cannot judge old against new: since gmpbench 0.2.0");
  for (const char* scenario : {"select", "chan-buffered"})
    expect_undecided(gate(scenario, "instructions"), "measure base again");
  for (const char* metric : {"instructions", "unfiltered_ns"})
    EXPECT_EQ(gate("yield", metric).outcome(), Gate::pass);
}

TEST(Gate, NamesAShortPhaseOnlyForItsStampsOrCounts) {
  results::Run head = run_of();
  const auto set = [&head](const char* phase, const char* metric, double value, double margin) {
    for (results::Row& row : head.rows) {
      if (row.phase == phase && row.metric == metric)
        row = row_of({}, phase, metric, value, margin, row.method);
    }
  };
  const auto finding = [](const Pair& pair) { return pair.gate().findings.at(0).text; };
  set("total", "cycles", 430, 0.003);
  set("g_to_g0", "cycles", 42, 0.03);
  EXPECT_THAT(finding({run_of(), head}), testing::EndsWith("; no one part stands out"));
  EXPECT_THAT(finding({with_stamps(run_of()), with_stamps(head, 25)}),
              testing::EndsWith("; no one part stands out"));
  EXPECT_THAT(finding({with_stamps(run_of()), with_stamps(head, 54)}),
              testing::EndsWith("; g_to_g0 moved most, from 24.0 to 54.0 alone_cycles"));
  set("g_to_g0", "instructions", 52, 0);
  EXPECT_THAT(finding({run_of(), head}), testing::EndsWith("; g_to_g0 grew from 22 to 52 instructions"));
}

TEST(Gate, JudgesPercentilesAndSkipsScenariosThatHaveNone) {
  const auto run = [](double p50, double p99) {
    return joined(with_latencies(run_of({.scenario = "wakeup"}), p50, p99), run_of());
  };
  EXPECT_EQ(Pair(run(6e4, 9e4), run(6e4, 12e4), "p99_ns").gate().outcome(), Gate::regression);
  EXPECT_EQ(Pair(run(6e4, 9e4), run(6e4, 12e4), "p50_ns").gate().passed, 1);
  EXPECT_THAT(Pair(run(6e4, 9e4), run(8e4, 9e4), "p50_ns").gate().findings.at(0).text,
              HasSubstr("the thief's sleep moved most"));
  expect_undecided(Pair(run(6e4, 9e4), run(6e4, 9e4), "p999_ns").gate(),
                   "unresolved in base: too few events");
}

TEST(Gate, ALopsidedIntervalCountsByItsLongerArm) {
  const auto run = [](double high) {
    results::Run made = run_of();
    add_row(made, "total", "p99_ns", 100, 0, "timed");
    set_reading(made.rows.back(), {100, 99.9, high});
    return made;
  };
  expect_undecided(Pair(run(100.1), run(115), "p99_ns").gate(0.1), "undecided");
  EXPECT_EQ(Pair(run(100.1), run(105), "p99_ns").gate(0.1).outcome(), Gate::pass);
}

TEST(Gate, AFailedMeasurementIsNeverAPass) {
  for (const char* metric : {"", "cycles", "instructions"}) {
    expect_undecided(Pair(run_of(), failed(), metric).gate(), "unavailable in head: the worker was killed");
    const results::Run both = joined(run_of(), failed({.scenario = "yield"}));
    expect_undecided(Pair(both, both, metric).gate(), "unavailable in base: the worker was killed");
  }
  EXPECT_THAT(Pair(run_of(), failed()).table(), HasSubstr("Not measured in head: the worker was killed"));
  const Pair pooled(runs_with_totals({400, 401}), Runs{run_of(), failed(), run_of()});
  EXPECT_THAT(pooled.comparison.differences,
              ElementsAre("Runs that gave no total were left out of the pool of head."));
}

}  // namespace
}  // namespace tests
