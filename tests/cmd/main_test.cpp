#include "tests/cmd/program.hpp"

namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Main = tests::Program;

TEST_F(Main, PrintsItsVersion) {
  const auto outcome = gmpbench("--version");
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::MatchesRegex("gmpbench [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(Main, RefusesAnUnknownCommand) {
  const auto outcome = gmpbench("swich");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, StartsWith("gmpbench: unknown command 'swich'; choose from"));
}

TEST_F(Main, FailsWhenHelpCannotBeWritten) {
  const auto outcome = gmpbench("--help >/dev/full");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
}

}  // namespace
