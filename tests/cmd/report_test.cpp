#include "results/formats/reader.hpp"
#include "tests/cmd/stored.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using tests::run_of;
using Report = tests::Stored;

TEST_F(Report, WritesEachFileInItsOwnFormat) {
  const auto outcome =
      gmpbench("report -o a.CSV -o a.json base.json -o a.md -o a.html -o GBench:b.json --format BenchStat");
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, StartsWith("goos: linux\n"));
  EXPECT_EQ(read("a.json"), read("base.json"));
  EXPECT_THAT(read("a.CSV"), StartsWith("run_id,"));
  EXPECT_THAT(read("a.md"), StartsWith("### chan-pingpong"));
  EXPECT_THAT(read("a.html"), StartsWith("<!DOCTYPE html>"));
  EXPECT_THAT(read("b.json"), HasSubstr("\"benchmarks\""));
}

TEST_F(Report, JoinsRunsWithoutLosingOrRepeatingAny) {
  const results::Run other = run_of({.run_id = "run2", .gigahertz = 3});
  store("other.json", other);
  const auto outcome = shell("cat other.json | gmpbench report base.json - base.json --format json");
  EXPECT_THAT(results::read_runs(outcome.out), ElementsAre(run_of(), other));
}

TEST_F(Report, GivesTheSameBytesInEveryLocale) {
  ASSERT_EQ(shell("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8").code, 0);
  const std::string german = "export LOCPATH=$PWD LC_ALL=de_DE.UTF-8; ";
  ASSERT_EQ(shell(german + "locale decimal_point").out, ",\n");
  const std::string script = "for f in table csv json; do gmpbench report base.json --format $f; done";
  EXPECT_EQ(shell(german + script).out, shell(script).out);
}

TEST_F(Report, NamesABadFileAndTheCause) {
  write("empty.json", "");
  write("cut.json", read("base.json").substr(0, 900));
  expect_refusal("gmpbench report base.json empty.json -o out.csv", 2, "empty.json is empty");
  expect_refusal("gmpbench report cut.json", 2, "cut.json is cut short");
  expect_refusal("gmpbench report absent.json", 2, "absent.json cannot be read: No such file");
  expect_refusal("gmpbench report .", 2, "it is a folder");
  expect_refusal("gmpbench report - <&-", 2, "standard input is empty");
  expect_refusal("truncate -s 513M big; gmpbench report big", 2, "larger than the limit of 512MiB");
  EXPECT_THAT(files(), testing::Not(testing::Contains("out.csv")));
}

TEST_F(Report, RefusesBadDestinationsBeforeWritingAny) {
  expect_refusal("gmpbench report base.json -o a.csv --format xml", 2, "choose from table, csv, json");
  expect_refusal("gmpbench report base.json -o a.csv -o a.txt", 2, "cannot tell a format");
  expect_refusal("gmpbench report base.json -o a.csv -o json:./a.csv", 2, "twice");
  expect_refusal("gmpbench report base.json -o csv:./base.json", 2, "is an input");
  expect_refusal("gmpbench report base.json -o -", 2, "is standard output");
  expect_refusal("gmpbench report base.json -o a.csv -o absent/a.csv", 1, "its folder does not exist");
  EXPECT_THAT(files(), ElementsAre("base.json"));
}

TEST_F(Report, FailsWhenStandardOutputIsLostButStillWritesItsFiles) {
  expect_refusal("gmpbench report base.json -o a.json >/dev/full", 1, "standard output: No space left");
  // The page is larger than a pipe's buffer.
  expect_refusal("gmpbench report base.json -o b.json --format html | true", 1, "Broken pipe");
  expect_refusal("gmpbench report base.json >&-", 1, "it is closed");
  EXPECT_EQ(read("a.json"), read("base.json"));
  EXPECT_EQ(read("b.json"), read("base.json"));
}

TEST_F(Report, KeepsTheOldFileWhenTheNewOneDoesNotFit) {
  write("a.html", "old");
  const auto outcome = shell("ulimit -f 50; gmpbench report base.json -o a.html -o csv:/dev/full -o a.json");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write a.html: File too large"));
  EXPECT_THAT(outcome.err, HasSubstr("cannot write /dev/full: No space left"));
  EXPECT_THAT(outcome.out, HasSubstr("total"));
  EXPECT_EQ(read("a.html"), "old");
  EXPECT_THAT(files(), ElementsAre("a.html", "a.json", "base.json"));
}

TEST_F(Report, ReplacesAFileKeepingItsModeAndLinks) {
  write("real.json", "old");
  const auto outcome = shell(
      "chmod 640 real.json; ln -s real.json link.json; gmpbench report base.json -o link.json >/dev/null; "
      "stat -c %a real.json; readlink link.json");
  EXPECT_EQ(outcome.out, "640\nreal.json\n");
  EXPECT_EQ(read("real.json"), read("base.json"));
}

TEST_F(Report, ReadsAndWritesPipes) {
  EXPECT_EQ(shell("{ gmpbench report <(cat base.json) -o json:/dev/fd/3 >/dev/null; } 3>&1 | cat").out,
            read("base.json"));
}

}  // namespace
