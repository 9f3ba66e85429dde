#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/results/examples.hpp"
#include "tests/results/written.hpp"

namespace {

using results::Status;
using testing::HasSubstr;
using testing::Not;
using tests::joined;
using tests::lines_of;
using tests::row_of;
using tests::run_of;
using tests::with_latencies;
using tests::with_times;
using tests::written;

results::Run one_row(const std::string& label) {
  return {{}, {}, true, {row_of({.label = label}, "total", "ns", 80, 0.25, "timed")}};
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

// benchstat shows the median of the lines, and drops those with a time of 0.
TEST(Benchstat, GivesTheFigureItselfWhereTheSamplesWouldMislead) {
  const auto lines = [](const char* phase, const std::vector<double>& samples) {
    results::Run run{{}, {}, true, {row_of({}, phase, "ns", 10, 0.5, "sampled")}};
    tests::set_reading(run.rows[0], {10, 5, 15}, samples);
    std::vector<std::string> values;
    for (const std::string& line : lines_of(written(results::write_benchstat, run))) {
      if (line.starts_with("Benchmark")) values.push_back(line.substr(line.find(" 1 ") + 3));
    }
    return values;
  };
  using testing::ElementsAre;
  EXPECT_THAT(lines("schedule", {9, 10, 11}), ElementsAre("9 ns/op", "10 ns/op", "11 ns/op"));
  EXPECT_THAT(lines("schedule", {0, 10, 20}), ElementsAre("10 ns/op"));
  EXPECT_THAT(lines("total", {8, 8, 14}), ElementsAre("10 ns/op"));
  EXPECT_THAT(lines("g0_to_g", {9, 10, 11}), ElementsAre("10 ns/op"));
}

TEST(Exports, LeaveOutWhatIsDisturbedAndSaySo) {
  const results::Run run = with_times(run_of(), Status::disturbed);
  const std::string text = written(results::write_benchstat, run);
  EXPECT_THAT(text, Not(HasSubstr(" ns/op")));
  EXPECT_THAT(text, HasSubstr("phase=total 1 1000 instructions/op\n"));
  EXPECT_THAT(text, HasSubstr("\n# disturbed figures of chan-pingpong/"));
  const auto document = nlohmann::json::parse(written(results::write_gbench, run));
  EXPECT_TRUE(document["benchmarks"].empty());
  EXPECT_EQ(document["context"]["disturbed"].size(), 1);
}

TEST(Exports, HoldLatenciesAndCpuTime) {
  const results::Run run = with_latencies(run_of({.scenario = "wakeup/same-core"}));
  const std::string text = written(results::write_benchstat, run);
  EXPECT_THAT(text, HasSubstr("/scenario=wakeup%2Fsame-core/runtime="));
  for (const char* figure : {" 90000 p99-ns/op ", " 180 cpu-ns/op ", " 0.98 moved-share\n"})
    EXPECT_THAT(text, HasSubstr(figure));
  const auto rows = nlohmann::json::parse(written(results::write_gbench, run))["benchmarks"];
  ASSERT_EQ(rows.size(), 7);
  EXPECT_EQ(rows[4]["cpu_time"], 180);
  EXPECT_THAT(rows[6]["name"].get<std::string>(), testing::EndsWith("/phase=total/metric=p99_ns"));
  EXPECT_EQ(rows[6]["real_time"], 90000);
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
