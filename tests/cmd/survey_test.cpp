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
    EXPECT_THAT(outcome.out, ContainsRegex("Known answer.*(Passed|Failed|Undecided)"));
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
