#include "tests/cmd/stored.hpp"

namespace {

using testing::HasSubstr;
using tests::run_of;

class Compare : public tests::Stored {
 protected:
  Compare() { store("slow.json", run_of({.run_id = "run2", .label = "head", .schedule = 124})); }
};

TEST_F(Compare, OnlyAGateTurnsAVerdictIntoAnExitCode) {
  EXPECT_EQ(gmpbench("compare base.json slow.json").code, 0);
  EXPECT_EQ(gmpbench("compare base.json slow.json --fail-above 10").code, 0);
  EXPECT_EQ(gmpbench("compare slow.json base.json --fail-above 3%").code, 0);
  EXPECT_EQ(gmpbench("compare base.json base.json --fail-above 3%").code, 4);
  EXPECT_EQ(gmpbench("compare base.json slow.json --fail-above 6.1%").code, 4);
  EXPECT_EQ(gmpbench("compare base.json slow.json --fail-above 0 --metric Instructions").code, 0);
}

TEST_F(Compare, ARegressionIsNamedAndEveryOutputIsStillWritten) {
  const auto outcome =
      gmpbench("compare base.json slow.json --fail-above 3% --format json -o a.md -o a.csv -o a.html");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("schedule moved most"));
  EXPECT_THAT(outcome.out, HasSubstr(R"("outcome":"regression")"));
  EXPECT_THAT(read("a.md"), testing::StartsWith("**Regression above 3%"));
  EXPECT_THAT(read("a.csv"), HasSubstr(",slower,yes\n"));
  EXPECT_THAT(read("a.html"), HasSubstr("Regression above 3%"));
}

TEST_F(Compare, LostOutputIsNotAPass) {
  expect_refusal("gmpbench compare base.json base.json --fail-above 3% >/dev/full", 1, "No space left");
}

TEST_F(Compare, ARunGivenTwiceIsPooledOnce) {
  const auto outcome = shell("cp slow.json copy.json; gmpbench compare --by LABEL *.json --format json");
  EXPECT_THAT(outcome.out, HasSubstr(R"({"name":"head","runs":1,)")) << outcome;
}

TEST_F(Compare, ShowsManySidesAsRows) {
  EXPECT_THAT(gmpbench("compare base.json base.json base.json slow.json").out,
              testing::ContainsRegex("\nslow.json +424.0 +1.060× +0.004 +slower"));
}

TEST_F(Compare, SetsEachFileAgainstThePreviousOne) {
  store("also-slow.json", run_of({.run_id = "run3", .schedule = 124}));
  const auto outcome =
      gmpbench("compare base.json slow.json also-slow.json --against previous --fail-above 3%");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\nalso-slow.json +424.0 +1.000×"));
  expect_refusal("gmpbench compare base.json slow.json --against last", 2, "first or previous");
}

TEST_F(Compare, RefusesWhatItCannotCompare) {
  store("arm.json", run_of({.arch = "arm64", .cpu_model = "V2"}));
  store("yield.json", run_of({.scenario = "yield"}));
  expect_refusal("gmpbench compare base.json", 2, "needs two files");
  expect_refusal("gmpbench compare base.json --by label", 2, "only 'Zen'");
  expect_refusal("gmpbench compare base.json slow.json --by cpu", 2, "file or label");
  expect_refusal("gmpbench compare base.json slow.json --format gbench", 2,
                 "choose from table, csv, json, markdown, html");
  expect_refusal("gmpbench compare base.json yield.json", 2, "nothing in common");
  expect_refusal("gmpbench compare base.json arm.json --fail-above 3%", 2, "different CPU models");
  for (const std::string limit : {"''", "%", "-1", "nan", "inf", "3,5", "3%%", "three", "1e999"}) {
    expect_refusal("gmpbench compare base.json slow.json --fail-above " + limit, 2, "--fail-above");
  }
}

TEST_F(Compare, TheDocsListEveryColumn) {
  for (const auto& [command, page] : {std::pair("compare base.json slow.json", "docs/compare.md"),
                                      std::pair("report base.json", "docs/results.md")}) {
    const auto outcome = shell(std::string("gmpbench ") + command +
                               " --format csv -o a.csv >/dev/null && head -1 a.csv | tr , '\\n' | " +
                               "while read -r name; do grep -qF \"\\`$name\\`\" " +
                               tests::shell_word(tests::source_path(page)) + " || echo $name; done");
    EXPECT_EQ(outcome.code, 0) << outcome;
    EXPECT_EQ(outcome.out, "") << page;
  }
}

}  // namespace
