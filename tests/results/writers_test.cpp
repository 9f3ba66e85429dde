#include "results/writers.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "results/model/text.hpp"
#include "tests/results/examples.hpp"
#include "tests/results/property.hpp"

namespace {

using results::Status;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using tests::joined;
using tests::row_of;
using tests::run_of;
using tests::with_times;

using Writer = std::string (*)(results::Runs, results::Style);

std::string written(Writer write, const results::Run& run) { return write({&run, 1}, {}); }
std::string table(const results::Run& run) { return written(results::write_table, run); }

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

results::Run one_row(const std::string& label) {
  return {{}, {}, true, {row_of({.label = label}, "total", "ns", 80, 0.25, "timed")}};
}

TEST(Text, NumbersReadWellAtEverySize) {
  EXPECT_EQ(results::figure_text(0.416), "0.42");
  EXPECT_EQ(results::figure_text(12.34), "12.3");
  EXPECT_EQ(results::figure_text(9999.96), "10,000");
  EXPECT_EQ(results::figure_text(-1234567), "-1,234,567");
  EXPECT_EQ(results::count_text(16.125), "16.125");
  EXPECT_EQ(results::count_text(100), "100");
  EXPECT_EQ(results::percent_text(0.003), "0.3%");
  EXPECT_EQ(results::bytes_text(65536), "64KiB");
  EXPECT_EQ(results::bytes_text(1025), "1025B");
}

TEST(Text, ControlsAndStrayBytesAreSpelledOut) {
  EXPECT_EQ(results::printable("a\x1b[2J\n\xff\xc2\x9b\xe2\x80\x8f größer"),
            R"(a\x1b[2J\x0a\xff\u009b\u200f größer)");
  EXPECT_EQ(results::display_width("a→日本"), 6);
  EXPECT_EQ(results::shortened("abcdefghij", 5), "ab…ij");
}

TEST(Table, ShowsOneMeasurementInFull) {
  results::Run run = run_of();
  run.rows.push_back(row_of({}, "schedule", "alone_cycles", 120, 0.01, "stamped-estimated"));
  run.rows.push_back(row_of({}, "schedule", "perf:branch-misses", 1.5, 0.01, "counter"));
  run.rows.push_back(row_of({}, "lr_save", "instructions", 0, 0, "stepped"));
  const std::string text = table(run);
  EXPECT_THAT(
      text,
      testing::StartsWith(
          "chan-pingpong, 2 goroutines on 1 P, gmp (models Go 1.26), per switch\namd64, Zen at 4.00 GHz\n"));
  EXPECT_THAT(text, ContainsRegex("\nschedule +25.0 +100.0 +3.0%  ████ +120.0 +440\n"));
  EXPECT_THAT(text, ContainsRegex("\ntotal +100.0 +400.0 +0.3% +1000\nlr_save +0\n"));
  EXPECT_THAT(text, ContainsRegex("perf:branch-misses\nschedule +1.5\n"));
  EXPECT_THAT(text, HasSubstr("do not add up"));
  EXPECT_THAT(text, HasSubstr("amd64 saves and restores sp, pc and bp"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(results::write_table({&run, 1}, {.colour = true}), HasSubstr("\x1b[1mtotal\x1b[0m"));
}

TEST(Table, SetsRuntimesSideBySideButNeverDividesDifferentUnits) {
  const std::string text = table(
      joined(joined(run_of(), run_of({.runtime = "go", .runtime_version = "go1.26.3", .schedule = 200})),
             run_of({.runtime = "boost", .per = "round_trip"})));
  EXPECT_THAT(text, ContainsRegex("\ngo1.26.3 +switch +125.0 +500.0 +0.3% +1.25×"));
  EXPECT_THAT(text, ContainsRegex("\nboost +round trip +100.0 +400.0 +0.3% +█"));
  EXPECT_THAT(text, ContainsRegex("\nschedule .* 200.0 +2.00×"));
}

TEST(Table, ShowsCountsButNoTimesUnderEmulation) {
  const std::string text = table(with_times(run_of({.arch = "arm64"}), Status::emulated));
  EXPECT_THAT(text, ContainsRegex("\nschedule +440 +█"));
  EXPECT_THAT(text, HasSubstr("emulated: the reason"));
  EXPECT_THAT(text, HasSubstr("sp, pc, bp and lr"));
  EXPECT_THAT(text, Not(HasSubstr("GHz")));
}

TEST(Table, SaysWhatIsDisturbedOrIncomplete) {
  results::Run run = with_times(run_of(), Status::disturbed);
  run.complete = false;
  EXPECT_THAT(table(run), ContainsRegex("\ntotal .* disturbed\n"));
  EXPECT_THAT(table(run), HasSubstr("disturbed: the reason"));
  EXPECT_THAT(table(run), HasSubstr("Incomplete"));
  EXPECT_EQ(table({}), "No measurements.\n");
}

TEST(Table, ExplainsOnlyTheGapsThatItShows) {
  const auto without = [](const char* metric, const char* reason) {
    return with_times({{}, {}, true, {row_of({.scenario = "syscall"}, "schedule", metric, 1, 0, "sampled")}},
                      Status::unavailable, reason);
  };
  results::Run run = joined(without("ns", "no switch"), without("alone_ns", "no stamps"));
  EXPECT_THAT(table(run), HasSubstr("\nphases unavailable: no switch\ntimes alone unavailable: no stamps\n"));
  run = joined(joined(run, run_of()), run_of({.scenario = "yield"}));
  EXPECT_THAT(table(run), testing::EndsWith("\nphases unavailable (syscall): no switch\n"));
}

TEST(Table, SummarisesManyScenariosOnOneScreen) {
  results::Run run;
  for (int index = 0; index < 16; ++index)
    run = joined(run, run_of({.scenario = "s" + std::to_string(index)}));
  EXPECT_LE(lines_of(table(run)).size(), 24);
  EXPECT_THAT(table(run), ContainsRegex("\ns15 +2 G +100.0 +400.0 +0.3% +1000 +3 +25 +2 +70\n"));
}

TEST(Table, StaysPrintableAndNarrowWhateverTheLabels) {
  tests::expect_property([](const std::vector<std::string>& labels) {
    results::Run run;
    for (std::size_t index = 0; index < std::min<std::size_t>(labels.size(), 12); ++index) {
      run = joined(run, run_of({.label = labels[index] + labels[index] + std::to_string(index)}));
    }
    for (const std::string& line : lines_of(table(run))) {
      RC_ASSERT(results::printable(line) == line);
      RC_ASSERT(results::display_width(line) <= 100U);
    }
  });
}

TEST(Csv, HasTheDocumentedColumnsAndLeavesMissingFiguresEmpty) {
  const results::Run run = joined(one_row("a"), with_times(one_row("b"), Status::unavailable));
  EXPECT_EQ(
      written(results::write_csv, run),
      "run_id,label,arch,cpu_model,runtime,runtime_version,scenario,goroutines,procs,buffer,working_set,"
      "phase,metric,value,low,high,per,method,status\n"
      "run1,a,amd64,Zen,gmp,go1.26,chan-pingpong,2,1,0,0,total,ns,80,60,100,switch,timed,ok\n"
      "run1,b,amd64,Zen,gmp,go1.26,chan-pingpong,2,1,0,0,total,ns,,,,switch,timed,unavailable\n");
}

TEST(Csv, ALabelIsOneCellAndNoFormula) {
  const std::pair<std::string, std::string> cases[] = {{"=1+1", "'=1+1"},
                                                       {" @x", "' @x"},
                                                       {"-O2", "'-O2"},
                                                       {"+1", "'+1"},
                                                       {"a,\"b\"", R"("a,""b""")"},
                                                       {"a;=1", "\"a;'=1\""},
                                                       {"\t=1\n", R"(\x09=1\x0a)"},
                                                       {"a=b", "a=b"}};
  for (const auto& [label, cell] : cases)
    EXPECT_THAT(written(results::write_csv, one_row(label)), HasSubstr("\nrun1," + cell + ",amd64,"));
}

TEST(Json, StaysStrictWithStrayBytesAndNumbersThatAreNotFinite) {
  results::Run run = one_row("a\xff");
  tests::set_reading(run.rows[0], {80, 60, NAN}, {1, INFINITY});
  const auto row = nlohmann::json::parse(written(results::write_json, run))["results"][0];
  EXPECT_EQ(row["label"], "a\ufffd");
  EXPECT_TRUE(row["high"].is_null());
  EXPECT_EQ(row["samples"].dump(), "[1]");
}

TEST(Markdown, HasTablesAndKeepsALabelText) {
  const std::string text =
      written(results::write_markdown, run_of({.label = "a|b <i>*c*</i> [d](http://e) @f\n# g"}));
  EXPECT_THAT(text, HasSubstr("| **total** | **100.0** | **400.0** | 0.3% |"));
  EXPECT_THAT(text, HasSubstr(R"(a\|b \<i\>\*c\*\</i\> \[d\](http\://e) \@f\\x0a\# g)"));
}

TEST(Html, KeepsALabelOutOfTheMarkup) {
  const std::string label = "</script><!--<img src=x>";
  const std::string text = written(results::write_html, joined(run_of(), run_of({.label = label})));
  EXPECT_THAT(text, Not(HasSubstr("<img")));
  EXPECT_THAT(text, Not(HasSubstr("<!--")));
  EXPECT_THAT(text, HasSubstr("&#60;/script&#62;&#60;!--&#60;img src=x&#62;"));
}

TEST(Benchstat, HasALineForEachSample) {
  results::Run run = one_row("a");
  tests::set_reading(run.rows[0], {80, 60, 100}, {79.5, 80.5});
  run.rows.push_back(row_of({.label = "a"}, "total", "locked_ops", 16.125, 0, "stepped"));
  const std::string name =
      "BenchmarkSwitch/scenario=chan-pingpong/runtime=gmp/goroutines=2/procs=1/buffer=0/working_set=0/"
      "per=switch/phase=total";
  EXPECT_THAT(lines_of(written(results::write_benchstat, run)),
              testing::UnorderedElementsAre("goos: linux", "goarch: amd64", "pkg: gmpbench", "cpu: Zen",
                                            name + " 1 79.5 ns/op 16.125 locked-ops/op",
                                            name + " 1 80.5 ns/op", "Unit locked-ops/op assume=exact"));
}

TEST(Benchstat, NamesALabelOnlyToTellTwoApart) {
  const std::string text =
      written(results::write_benchstat, joined(one_row("base"), one_row("a b/c\nkey: 1")));
  EXPECT_THAT(text, HasSubstr("/label=base/phase=total 1 80 ns/op\n"));
  EXPECT_THAT(text, HasSubstr("/label=a%20b%2Fc%0Akey%3A%201/phase=total 1 80 ns/op\n"));
}

TEST(Gbench, HasOneRowForEachNameAndNoneForWhatWasNotMeasured) {
  const std::vector<results::Run> runs{run_of(), run_of({.run_id = "run2", .schedule = 140}),
                                       with_times(run_of({.scenario = "yield"}), Status::emulated)};
  const auto document = nlohmann::json::parse(results::write_gbench(runs));
  EXPECT_TRUE(document["context"]["caches"].is_array());
  ASSERT_EQ(document["benchmarks"].size(), 5);
  const auto& total = document["benchmarks"][4];
  EXPECT_EQ(total["name"],
            "chan-pingpong/runtime=gmp/goroutines=2/procs=1/buffer=0/working_set=0/per=switch/phase=total");
  EXPECT_EQ(total["real_time"], 105);
  EXPECT_EQ(total["cpu_time"], 105);
  EXPECT_EQ(total["time_unit"], "ns");
  EXPECT_EQ(total["iterations"], 1);
  EXPECT_EQ(total["threads"], 1);
  EXPECT_EQ(total["cycles"], 420);
}

}  // namespace
