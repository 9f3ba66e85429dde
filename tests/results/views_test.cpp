#include <gmock/gmock.h>

#include "results/model/text.hpp"
#include "tests/results/examples.hpp"
#include "tests/results/property.hpp"
#include "tests/results/written.hpp"

namespace {

using results::Status;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using tests::joined;
using tests::lines_of;
using tests::row_of;
using tests::run_of;
using tests::with_latencies;
using tests::with_stamps;
using tests::with_times;
using tests::written;

std::string table(const results::Run& run) { return written(results::write_table, run); }

TEST(Text, NumbersReadWellAtEverySize) {
  EXPECT_EQ(results::figure_text(0.416), "0.42");
  EXPECT_EQ(results::figure_text(12.34), "12.3");
  EXPECT_EQ(results::figure_text(9999.96), "10,000");
  EXPECT_EQ(results::figure_text(-1234567), "-1,234,567");
  EXPECT_EQ(results::count_text(16.125), "16.125");
  EXPECT_EQ(results::count_text(100), "100");
  EXPECT_EQ(results::percent_text(0.003), "0.3%");
  EXPECT_EQ(results::percent_text(1e-6), "<0.01%");
  EXPECT_EQ(results::bytes_text(65536), "64KiB");
  EXPECT_EQ(results::bytes_text(1025), "1025B");
}

TEST(Text, ControlsAndStrayBytesAreSpelledOut) {
  EXPECT_EQ(results::printable("a\x1b[2J\n\xff\xc2\x9b\xe2\x80\x8f größer"),
            R"(a\x1b[2J\x0a\xff\u009b\u200f größer)");
  EXPECT_EQ(results::display_width("a→日本"), 6);
  EXPECT_EQ(results::shortened("abcdefghij", 5), "ab…ij");
}

TEST(Table, LeadsWithTheStampsAndGivesEachPhaseOneTime) {
  results::Run run = with_stamps(run_of());
  run.rows.push_back(row_of({}, "lr_save", "instructions", 0, 0, "stepped"));
  EXPECT_THAT(table(run),
              testing::StartsWith(R"(chan-pingpong, 2 goroutines on 1 P, gmp (models Go 1.26), per switch
amd64, Zen at 4.00 GHz

phase                             ns  cycles     ±  instructions
g → g0    leave the goroutine    6.0    24.0  1.0%            22
schedule  pick the next one     30.0   120.0  1.0%           440
g0 → g    enter it               3.0    12.0  1.0%            14
outside   block and wake        80.0   320.0  1.0%           524
overlap   total less phases    -19.0   -76.0
total     one switch           100.0   400.0  0.3%          1000

where the time goes   %  ±
schedule             25  1  █████
outside              70  2  ██████████████

With interruptions  125.0  ns  ±5.0%
)"));
  EXPECT_THAT(table(run), HasSubstr("timed alone, with rdtsc"));
  EXPECT_THAT(table(run), HasSubstr("amd64 saves and restores sp, pc and bp"));
  EXPECT_THAT(results::write_table({&run, 1}, {.colour = true}), HasSubstr("\x1b[1mtotal\x1b[0m"));
}

TEST(Table, ShowsTheFewHeaviestFunctionsOfTheRest) {
  results::Run run = run_of();
  tests::add_row(run, "outside", "locked_ops", 10, 0, "stepped");
  for (results::Row& row : run.rows) {
    if (row.phase != "total" || row.metric != "instructions") continue;
    for (const auto& [name, samples] :
         {std::pair("e", 100.0), {"lock", 2800}, {"send", 2100}, {"c", 1200}, {"d", 800}}) {
      row.calls.push_back({.phase = "outside",
                           .function = name,
                           .instructions = {104.8},
                           .locked_ops = {2},
                           .samples = std::vector(8, samples)});
    }
  }
  EXPECT_THAT(table(run), ContainsRegex("\noutside +70 [^\n]*\n  lock +28 [^\n]* 104.8 +2 +█[^\n]*\n  send "
                                        "+21 [^\n]*\n  c [^\n]*\n  d [^\n]*\n\n"));
}

TEST(Table, WithoutStampsMarksALongPhasesShareAndGivesAShortOneNoTime) {
  EXPECT_THAT(
      table(run_of()),
      ContainsRegex("\ng → g0 +leave the goroutine +22\nschedule\\* +pick the next one +25.0 +100.0 "));
}

TEST(Table, ShowsTheLinkRegisterAndCountersWhereThereAreAny) {
  results::Run run = with_stamps(run_of({.arch = "arm64"}));
  tests::add_row(run, "lr_save", "alone_cycles", 1.5, 0.1, "difference");
  tests::add_row(run, "schedule", "perf:branch-misses", 1.5, 0.01, "counter");
  EXPECT_THAT(table(run), ContainsRegex("\ntotal [^\n]*\nlr_save +save and restore LR +1.5 +10%\n"));
  EXPECT_THAT(table(run), ContainsRegex("perf:branch-misses\nschedule +1.5\n"));
}

TEST(Table, ShowsTheLinkRegistersInstructionsBesideAmd64) {
  results::Run amd64 = with_stamps(run_of());
  results::Run arm64 = with_times(run_of({.arch = "arm64"}), Status::emulated);
  tests::add_row(amd64, "lr_save", "instructions", 0, 0, "stepped");
  tests::add_row(arm64, "lr_save", "instructions", 3, 0, "stepped");
  EXPECT_THAT(table(joined(amd64, arm64)), ContainsRegex("\nlr_save +amd64 +0\n +arm64 +3\n"));
  EXPECT_THAT(table(joined(amd64, arm64)), HasSubstr("x30"));
}

TEST(Table, NamesAToolchainOnceWhereItsLabelIsItsVersion) {
  const auto go = [](const char* label, const char* version) {
    return run_of({.label = label, .runtime = "go", .runtime_version = version});
  };
  EXPECT_THAT(table(joined(go("1.24", "go1.24.13"), go("patched", "go1.26.3"))),
              ContainsRegex("\ntotal +1.24 +100.0[^\n]*\n +go1.26.3, patched +100.0"));
}

TEST(Table, SetsRuntimesUnderEachOtherButNeverDividesDifferentUnits) {
  const results::Run go = run_of({.runtime = "go", .runtime_version = "go1.26.3", .schedule = 200});
  const std::string text =
      table(joined(joined(run_of(), go), run_of({.runtime = "boost", .per = "round_trip"})));
  EXPECT_THAT(text, ContainsRegex("\n +go1.26.3 +switch +125.0 +500.0 +0.3% +1.25×"));
  EXPECT_THAT(text, ContainsRegex("\n +boost +round trip +100.0 +400.0 +0.3% +1000\n"));
  EXPECT_THAT(text, ContainsRegex("\nschedule\\* [^\n]*\n +go1.26.3 +50.0 +200.0 +3.0% +2.00×"));
  EXPECT_THAT(table(joined(with_stamps(run_of()), with_stamps(go, 36))),
              ContainsRegex("\ng → g0 +gmp +6.0 +24.0 [^\n]*\n +go1.26.3 +9.0 +36.0 +1.0% +1.50×"));
}

TEST(Table, GivesNoRatioAcrossAChangeOfMeaning) {
  const std::vector<results::Run> runs{run_of({.label = "old", .version = "0.1.0"}),
                                       run_of({.label = "new"})};
  EXPECT_THAT(results::write_table(runs), Not(HasSubstr("×")));
  EXPECT_THAT(results::write_table(runs), HasSubstr("Old and new have no ratio: since gmpbench 0.2.0"));
}

TEST(Table, ShowsLatenciesTheirPartsAndWhatSeveralPsDid) {
  results::Run run = with_latencies(run_of({.scenario = "wakeup"}));
  for (results::Row& row : run.rows) row.procs = 2;
  run.machine["cpu_pair"] = "same-cache";
  const std::string text = table(run);
  EXPECT_THAT(text, HasSubstr("two Ps on a same-cache pair"));
  EXPECT_THAT(
      text, ContainsRegex(
                "\np50 +60,000 +1.0%\n  waking the thread +9000.0 +1.0% +███\n  the thief's sleep +50,000 "));
  EXPECT_THAT(text, ContainsRegex("\np99 +90,000 +2.0%\np99.9 +\\?\n"));
  EXPECT_THAT(text, ContainsRegex("\nCPU time of all threads +180.0 +ns +±1.0%\nMoved to another P +98%\n"));
  tests::set_reading(run.rows.back(), {0, 0, 0});
  EXPECT_THAT(table(run), HasSubstr("stayed on one P"));
  run = joined(joined(run, run_of()), run_of({.scenario = "yield"}));
  EXPECT_THAT(table(run), ContainsRegex("p50_ns +p99_ns +p999_ns\nwakeup, 2 G, 2 P +60,000 +90,000 +\\?\n"));
  EXPECT_THAT(table(with_times(run, Status::disturbed)), ContainsRegex("\nwakeup, 2 G, 2 P +!60,000 "));
  EXPECT_THAT(table(run), ContainsRegex("cpu_ns +moved_share\nwakeup, 2 G, 2 P +180.0 +0%\n"));
}

TEST(Table, NamesAMeasurementThatFailed) {
  EXPECT_THAT(table(tests::failed()), testing::EndsWith("\nNot measured: the worker was killed\n"));
  const std::string two =
      table(joined(run_of(), tests::failed({.runtime = "go", .runtime_version = "go1.19"})));
  EXPECT_THAT(two, ContainsRegex("\n +go1.19 +none\n"));
  const std::string many =
      table(joined(joined(run_of(), run_of({.scenario = "yield"})), tests::failed({.scenario = "spawn"})));
  EXPECT_THAT(many, ContainsRegex("\nspawn +2 G +none\n"));
  EXPECT_THAT(many, HasSubstr("\nNot measured (spawn, 2 G): the worker was killed\n"));
}

TEST(Formats, AllButCsvSayThatTheModelsStackGrowthCopiesNothing) {
  const results::Run one = run_of({.scenario = "stack-growth"});
  const results::Run go = run_of({.runtime = "go", .scenario = "stack-growth"});
  for (const auto& format : results::run_formats) {
    if (format.name == "csv" || format.name == "pprof") continue;  // one has no room, the other is compressed
    for (const results::Run& run :
         {one, joined(one, go), joined(joined(one, run_of()), run_of({.scenario = "yield"}))}) {
      EXPECT_THAT(written(format.write, run), HasSubstr("copies no")) << format.name;
    }
    EXPECT_THAT(written(format.write, go), Not(HasSubstr("copies no"))) << format.name;
  }
}

TEST(Table, ShowsCountsButNoTimesUnderEmulation) {
  const std::string text = table(with_times(run_of({.arch = "arm64"}), Status::emulated));
  EXPECT_THAT(text, ContainsRegex("\nschedule +44 +█"));
  EXPECT_THAT(text, HasSubstr("emulated: the reason"));
  EXPECT_THAT(text, HasSubstr("sp, pc, bp and lr"));
  EXPECT_THAT(text, Not(HasSubstr("GHz")));
}

TEST(Table, SaysWhatIsDisturbedOrIncomplete) {
  results::Run run = with_times(run_of(), Status::disturbed);
  run.complete = false;
  EXPECT_THAT(table(run), ContainsRegex("\ntotal +one switch, disturbed +100.0 +400.0 +!0.3%"));
  EXPECT_THAT(table(run), HasSubstr("disturbed: the reason"));
  EXPECT_THAT(table(joined(run, run_of({.label = "quiet"}))),
              ContainsRegex("quiet +100.0 +400.0 +0.3% +!1.00×"));
  EXPECT_THAT(table(run), HasSubstr("Incomplete"));
  EXPECT_EQ(table({}), "No measurements.\n");
}

TEST(Table, ExplainsOnlyTheGapsThatItShows) {
  const auto without = [](const char* metric, const char* reason) {
    return with_times({{}, {}, true, {row_of({.scenario = "syscall"}, "schedule", metric, 1, 0, "sampled")}},
                      Status::unavailable, reason);
  };
  results::Run run = joined(without("ns", "no switch"), without("alone_ns", "no stamps"));
  EXPECT_THAT(table(run), HasSubstr("\nshares unavailable: no switch\ntimes alone unavailable: no stamps\n"));
  run = joined(joined(run, run_of()), run_of({.scenario = "yield"}));
  EXPECT_THAT(table(run), testing::EndsWith("\nshares unavailable (syscall): no switch\n"));
}

TEST(Table, SummarisesManyScenariosOnOneScreen) {
  results::Run run;
  for (int index = 0; index < 16; ++index)
    run = joined(run, run_of({.scenario = "s" + std::to_string(index)}));
  EXPECT_LE(lines_of(table(run)).size(), 24);
  EXPECT_THAT(table(run), ContainsRegex("\ns15 +2 G +100.0 +400.0 +0.3% +25 +70 +1000\n"));
}

TEST(Table, StaysPrintableAndNarrowWhateverTheLabels) {
  tests::expect_property([](const std::vector<std::string>& labels) {
    results::Run run;
    for (std::size_t index = 0; index < std::min<std::size_t>(labels.size(), 12); ++index) {
      run = joined(run, run_of({.label = labels[index] + labels[index] + std::to_string(index)}));
    }
    for (const std::string& line : lines_of(table(run))) {
      RC_ASSERT(results::printable(line) == line);
      RC_ASSERT(results::display_width(line) <= 80U);
    }
  });
}

TEST(Markdown, HasTablesAndKeepsALabelText) {
  const std::string text =
      written(results::write_markdown, run_of({.label = "a|b <i>*c*</i> [d](http://e) @f\n# g"}));
  EXPECT_THAT(text, HasSubstr("| **total** | **one switch** | **100.0** | **400.0** | 0.3% |"));
  EXPECT_THAT(text, HasSubstr(R"(a\|b \<i\>\*c\*\</i\> \[d\](http\://e) \@f\\x0a\# g)"));
}

TEST(Html, KeepsALabelOutOfTheMarkup) {
  const std::string label = "</script><!--<img src=x>";
  const std::string text = written(results::write_html, joined(run_of(), run_of({.label = label})));
  EXPECT_THAT(text, Not(HasSubstr("<img")));
  EXPECT_THAT(text, Not(HasSubstr("<!--")));
  EXPECT_THAT(text, HasSubstr("&#60;/script&#62;&#60;!--&#60;img src=x&#62;"));
}

}  // namespace
