// list, doctor and bench.
#include "tests/cmd/program.hpp"

namespace tests {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

using List = Program;
using Doctor = Program;
using Bench = Program;

TEST_F(List, ExplainsEachScenarioAndRuntimeInALine) {
  const Outcome outcome = gmpbench("list");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out, ContainsRegex("\npreempt-signal +preemption by SIGURG"));
  EXPECT_THAT(outcome.out, ContainsRegex("\nboost +Boost.Context"));
  EXPECT_THAT(gmpbench("list Runtimes").out, Not(HasSubstr("Scenarios")));
  EXPECT_EQ(gmpbench("list things").code, 2);
}

TEST_F(Doctor, ShowsTheClockOnlyOnRealHardware) {
  const Outcome outcome = gmpbench("doctor --max-time 1ms");
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("Instruction counts: yes"));
  if (emulated) {
    EXPECT_THAT(outcome.out, HasSubstr("Times: no"));
    EXPECT_THAT(outcome.out, Not(HasSubstr(" ns")));
  } else {
    EXPECT_THAT(outcome.out, ContainsRegex("steps of [0-9.]+ ns"));
  }
}

TEST_F(Doctor, ReplaysItsOwnRecordingToTheSameFigures) {
  if (emulated) GTEST_SKIP() << "there are no times to record";
  const auto figures = [](const std::string& out) {
    const std::size_t first = out.find("Noise");
    return out.substr(first, out.find("What would improve") - first);
  };
  const Outcome live = gmpbench("doctor --max-time 1ms --record machine.txt");
  ASSERT_EQ(live.code, 0) << live;
  EXPECT_EQ(figures(gmpbench("doctor --replay machine.txt").out), figures(live.out));
}

// What is changed in a quiet Zen 5's recording, as a filter.
class Replay : public Program {
 protected:
  Outcome replay(const std::string& change) const {
    return shell("gzip -dc " + shell_word(source_path("tests/cmd/fixtures/zen5.recording.gz")) + " | " +
                 change + " >machine.txt && gmpbench doctor --replay machine.txt");
  }
};

TEST_F(Replay, PassesOnAQuietMachineHoweverTheFileWasSaved) {
  const Outcome outcome = replay("cat");
  EXPECT_THAT(outcome.out, HasSubstr("The quiet floor is 0.13"));
  EXPECT_THAT(outcome.out, ContainsRegex("came to 5[12][0-9]"));
  EXPECT_THAT(outcome.out, HasSubstr("Passed"));
  EXPECT_THAT(outcome.out, HasSubstr("Nothing that gmpbench can see"));
  EXPECT_EQ(replay(R"(sed '1s/^/\xef\xbb\xbf/; s/$/ \r/; 5G')").out, outcome.out);
}

TEST_F(Replay, FailsAndSaysSoWhenOnePhaseMovesAnother) {
  // Nine ticks more for each `outside` span (4) of the batches in which g0 → g (3) was lengthened.
  const Outcome outcome = replay(R"(awk '/^==/ { n = 0 } $1 == "lengthened" { of[n++] = $2 }
    $1 == "span" && $3 == 4 && of[$2] == 3 { $4 += 9 * $5 } 1')");
  EXPECT_THAT(outcome.out, ContainsRegex("\ng0 → g .* \\+1[4-7]\\.[0-9]\n"));
  EXPECT_THAT(outcome.out, HasSubstr("Failed"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("Nothing that gmpbench can see")));
}

TEST_F(Replay, VouchesForNothingBesideABusySiblingOrAHog) {
  for (const char* change : {R"(awk '$1 == "batch" { $2 = int(1.6 * $2) } 1')",
                             R"(awk '$1 == "stretch" { $5 = int($5 / 2) } 1')"}) {
    const Outcome outcome = replay(change);
    EXPECT_THAT(outcome.out, HasSubstr("Undecided")) << outcome;
    EXPECT_THAT(outcome.out, Not(HasSubstr("came to")));
  }
}

TEST_F(Replay, RefusesWhatIsNoWholeRecording) {
  for (const auto& [change, cause] : {std::pair{"sed 1d", "no recording"},
                                      {"sed '$d'", "cut short"},
                                      {"sed '/^stretch/d'", "do not match"},
                                      {"sed 's/^plan .*/plan 1 0 0 1 1/'", "gauge"},
                                      {R"(awk '$1 == "batch" { $3 = 0 } 1')", "gauge"}}) {
    const Outcome outcome = replay(change);
    EXPECT_EQ(outcome.code, 2) << change;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(Bench, PassesItsFlagsThroughAndNamesItsUnit) {
  const Outcome outcome = shell(
      "gmpbench bench '--benchmark_filter=^(gmp/yield/goroutines:10000|boost)/' --benchmark_repetitions=2 "
      "--benchmark_format=json | jq -r '.benchmarks[] | select(.run_type == \"iteration\") | \"\\(.name) "
      "\\(.label)\"'");
  if (emulated) {
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("emulation"));
    return;
  }
  EXPECT_EQ(
      outcome.out,
      "gmp/yield/goroutines:10000/procs:1 per switch\ngmp/yield/goroutines:10000/procs:1 per switch\n"
      "boost/bare/goroutines:1/procs:1 per round_trip\nboost/bare/goroutines:1/procs:1 per round_trip\n")
      << outcome;
  EXPECT_EQ(gmpbench("bench --benchmark_filter=nothing").code, 2);
}

TEST_F(Bench, RefusesFlagsThatTheLibraryDoesNotKnow) {
  const Outcome outcome = gmpbench("bench --benchmark_fitler=gmp");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("--benchmark_fitler"));
}

}  // namespace
}  // namespace tests
