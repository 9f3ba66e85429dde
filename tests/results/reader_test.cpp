#include "results/formats/reader.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "results/model/measurement.hpp"
#include "results/model/text.hpp"
#include "results/writers.hpp"
#include "tests/results/examples.hpp"
#include "tests/results/property.hpp"

namespace results {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

const std::vector<results::Run> example{tests::run_of()};
const std::string stored = write_json(example);

std::string refusal(std::string_view text) {
  try {
    read_runs(text);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

std::string with(const std::string& pointer, const Json& value) {
  Json document = Json::parse(stored);
  document[Json::json_pointer(pointer)] = value;
  return document.dump();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string fixture(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(FIXTURES "/" + name).rdbuf();
  return text.str();
}

// From a real run. Every release must read it, so it is never written again.
TEST(Reader, ReadsSchema1) {
  const auto runs = read_runs(fixture("schema1.json"));
  ASSERT_EQ(runs.size(), 1);
  EXPECT_TRUE(runs[0].complete);
  EXPECT_EQ(runs[0].rows.size(), 30);
  EXPECT_EQ(fact_text(runs[0].tool, "compiler"), "GNU 12.2.0");
  EXPECT_EQ(fact_number(runs[0].machine, "quiet_floor"), 0.13345379045174266);

  const Measurement measurement = measurements_of(runs).at(0);
  const Row& total = *measurement.find("total", "cycles");
  EXPECT_EQ(workload_title(total), "chan-pingpong, 2 goroutines on 1 P");
  EXPECT_EQ(total.reading.value(), 526.9509320163623);
  EXPECT_EQ(total.reading.low(), 526.110898591769);
  EXPECT_EQ(total.reading.high(), 527.7909654409557);
  EXPECT_EQ(total.method, "timed-estimated");
  EXPECT_EQ(total.reading.samples().size(), 24);
  EXPECT_EQ(measurement.value("total", "locked_ops"), 16.125);
  EXPECT_EQ(measurement.find("g_to_g0", "ns")->reading.status(), Status::unresolved);
  EXPECT_EQ(measurement.value("g_to_g0", "ns"), std::nullopt);
}

// Real runs of 0.1.0: unresolved counters with a value, some negative, and an ok time that may be below 0.
TEST(Reader, WithdrawsWhatAnOldRowsStatusDoesNotAllowAndLosesNothing) {
  for (const auto& [name, broken] : {std::pair("schema1_counters.json", 5), {"schema1_late.json", 1}}) {
    const Json before = Json::parse(fixture(name))["results"];
    const auto runs = read_runs(fixture(name));
    const std::string text = write_json(runs);
    EXPECT_EQ(read_runs(text), runs);
    const Json after = Json::parse(text)["results"];
    ASSERT_EQ(after.size(), before.size());
    int withdrawn = 0;
    for (std::size_t at = 0; at < before.size(); ++at) {
      if (!after[at].contains("withdrawn_value")) {
        EXPECT_EQ(after[at], before[at]);
        continue;
      }
      ++withdrawn;
      EXPECT_EQ(after[at]["status"], "unresolved");
      EXPECT_TRUE(after[at]["value"].is_null());
      for (const std::string key : {"value", "low", "high", "samples"})
        EXPECT_EQ(after[at]["withdrawn_" + key], before[at][key]);
    }
    EXPECT_EQ(withdrawn, broken) << name;
  }
}

TEST(Reader, GivesEveryRowThatIsNotOkAReasonAndNoOkRowLacksAValue) {
  const auto first = [](const std::string& text) { return read_runs(text).at(0).rows.at(0).reading; };
  EXPECT_EQ(first(with("/results/0/value", nullptr)).status(), Status::unavailable);
  EXPECT_EQ(first(with("/results/0/status", "disturbed")).reason(), "the file gives no reason");
  EXPECT_EQ(first(with("/results/0/status", "emulated")).value(), std::nullopt);
}

TEST(Reader, ReadsTheSameHoweverTheFileWasSaved) {
  for (const std::string& text :
       {stored, "\xef\xbb\xbf" + stored, replaced(stored, "\n", "\r\n"), "\n\n" + stored + " \t\n",
        Json::parse(stored).dump(), Json::parse(stored).dump(1, '\t', true),
        replaced(stored, "\"goroutines\":2", "\"goroutines\": 2.0e0")}) {
    EXPECT_EQ(read_runs(text), example) << text.substr(0, 200);
  }
}

TEST(Reader, IgnoresUnknownKeysWhateverTheyHold) {
  const Json decoy = {
      {"schema", 9}, {"results", {1, 2}}, {"value", "x"}, {"samples", {"x"}}, {"complete", false}};
  for (const char* place : {"/new", "/results/0/new", "/machine/new", "/tool/new"}) {
    for (const Json& value : {decoy, Json::array({decoy}), Json()})
      EXPECT_EQ(read_runs(with(place, value)), example) << place;
  }
}

TEST(Reader, NamesWhatAFileIsInstead) {
  EXPECT_THAT(refusal(""), HasSubstr("is empty"));
  EXPECT_THAT(refusal("\xef\xbb\xbf \r\n"), HasSubstr("is empty"));
  EXPECT_THAT(refusal(write_csv(example)), HasSubstr("is CSV"));
  EXPECT_THAT(refusal(write_table(example)), HasSubstr("is not JSON: it starts with 'chan-pingpong"));
  EXPECT_THAT(refusal(write_gbench(example)), HasSubstr("not gmpbench results"));
  EXPECT_THAT(refusal(R"({"results": [{"command": "sleep 1", "mean": 1.0}]})"),
              HasSubstr("not gmpbench results"));
  EXPECT_THAT(refusal("[1, 2]"), HasSubstr("not gmpbench results"));
  EXPECT_THAT(refusal(with("/results", 3)), HasSubstr("no \"results\" list"));
  EXPECT_THAT(refusal({"\xff\xfe{\0", 4}), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal("\x1f\x8b\x08"), HasSubstr("compressed"));
  EXPECT_THAT(refusal(stored + stored), HasSubstr("more text after its JSON"));
  EXPECT_THAT(refusal(stored + '\0' + stored), HasSubstr("zero byte"));
  EXPECT_THAT(refusal(replaced(stored, "\"complete\": true", "\"complete\": NaN")),
              HasSubstr("not valid JSON on line 5"));
}

TEST(Reader, SaysThatAFileIsCutShortWhereverItIsCut) {
  results::Run run = tests::run_of({.label = "größer \"x\""});
  run.rows.resize(1);
  const std::string text = write_json({&run, 1});
  for (std::size_t size = 1; size < text.rfind('}'); ++size) {
    ASSERT_THAT(refusal(text.substr(0, size)), HasSubstr("is cut short")) << size;
  }
}

TEST(Reader, NamesANewerSchemaBeforeAnyFaultInItsRows) {
  EXPECT_THAT(refusal(with("/schema", 2)),
              HasSubstr("has schema 2, and this gmpbench reads schema 1; use a newer"));
  EXPECT_THAT(refusal(R"({"results": [[1]], "schema": 2})"), HasSubstr("has schema 2"));
  EXPECT_THAT(refusal(R"({"schema": 2})"), HasSubstr("has schema 2"));
}

TEST(Reader, NamesTheRowAndKeyOfAFault) {
  EXPECT_THAT(refusal(with("/results/2/value", "1.5")),
              HasSubstr("row 3 of \"results\": \"value\" must be a number"));
  EXPECT_THAT(refusal(with("/results/0/value", Json::array({1}))), HasSubstr("\"value\" must be a number"));
  EXPECT_THAT(refusal(with("/results/0/goroutines", -1)), HasSubstr("\"goroutines\" must be a whole number"));
  EXPECT_THAT(refusal(with("/results/0/procs", 1.5)), HasSubstr("\"procs\" must be a whole number"));
  EXPECT_THAT(refusal(with("/results/0/label", "")), HasSubstr("\"label\" is empty"));
  EXPECT_THAT(refusal(with("/results/0/label", nullptr)), HasSubstr("\"label\" must be text"));
  EXPECT_THAT(refusal(with("/results/0/status", "fine")), HasSubstr("one of ok, disturbed"));
  EXPECT_THAT(refusal(with("/results/0/samples/1", "x")), HasSubstr("\"samples\" must be a number"));
  EXPECT_THAT(refusal(with("/results/0/low", 1000)), HasSubstr("\"low\" is above \"high\""));
  for (const char* wrong : {"3", "[1, 2]", "[[0.5]]", "[[0.5, 1, 2]]", "[[1.5, 1]]", "[[0.5, 2], [0.9, 1]]",
                            "[[[0.5], 1]]", "[{}]"}) {
    EXPECT_THAT(refusal(with("/results/0/distribution", Json::parse(wrong))),
                HasSubstr("\"distribution\" must be"))
        << wrong;
  }
  EXPECT_THAT(refusal(with("/results/1", 7)), HasSubstr("row 2 of \"results\": it is not an object"));
  EXPECT_THAT(refusal(with("/results/1/metric", "ns")), HasSubstr("the same figure twice: g_to_g0 ns"));
  EXPECT_THAT(refusal(with("/complete", "yes")), HasSubstr("no \"complete\""));
  EXPECT_THAT(refusal(replaced(stored, "\"per\"", "\"pro\"")), HasSubstr("\"per\" is missing"));
  EXPECT_THAT(refusal(replaced(stored, "\"low\"", "\"value\"")), HasSubstr("\"value\" appears twice"));
  EXPECT_THAT(refusal(with("/runs", Json::array({{{"complete", true}, {"rows", 3}}}))),
              HasSubstr("do not add up"));
}

TEST(Reader, KeepsToItsLimits) {
  const auto nested = [](std::size_t depth) {
    return "{\"x\": " + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "," + stored.substr(1);
  };
  EXPECT_EQ(refusal(nested(most_nesting)), "accepted");
  EXPECT_THAT(refusal(nested(most_nesting + 1)), HasSubstr("deeper than the limit of 64"));
  EXPECT_THAT(refusal(std::string(1'000'000, '[')), HasSubstr("deeper than the limit"));
  EXPECT_EQ(refusal(with("/results/0/reason", std::string(most_text_bytes, 'x'))), "accepted");
  EXPECT_THAT(refusal(with("/results/0/reason", std::string(most_text_bytes + 1, 'x'))),
              HasSubstr("limit of 128KiB"));
  EXPECT_THAT(refusal(with("/results/0/value", 1e300)), HasSubstr("past the limit"));
  results::Run run;
  for (std::size_t index = 0; index <= most_metrics; ++index)
    run.rows.push_back(tests::row_of({}, "total", std::to_string(index), 1, 0, "timed"));
  EXPECT_THAT(refusal(write_json({&run, 1})), HasSubstr("257 metrics"));
}

std::string any_text() { return valid_utf8(*rc::gen::arbitrary<std::string>()); }

double any_figure() { return std::ldexp(*rc::gen::arbitrary<std::int64_t>(), *rc::gen::inRange(-1100, 30)); }

Row any_row(std::size_t index) {
  Row row;
  for (std::string* text : {&row.run_id, &row.label, &row.arch, &row.cpu_model, &row.runtime,
                            &row.runtime_version, &row.scenario, &row.phase, &row.metric}) {
    *text = any_text() + std::to_string(index);
  }
  for (std::string* text : {&row.per, &row.method}) *text = any_text();
  for (std::uint64_t* size : {&row.goroutines, &row.procs, &row.buffer, &row.working_set})
    *size = *rc::gen::arbitrary<std::uint64_t>();
  const double low = any_figure();
  const Estimate estimate = *rc::gen::arbitrary<bool>()
                                ? Estimate{any_figure(), {}, {}}
                                : Estimate{any_figure(), low, std::max(low, any_figure())};
  std::vector<double> samples(*rc::gen::inRange(0, 4));
  for (double& sample : samples) sample = any_figure();
  const auto status = static_cast<Status>(*rc::gen::inRange<std::size_t>(0, std::size(status_names)));
  const std::string reason = any_text() + ".";
  row.reading = status == Status::ok          ? Reading::measured(metrics::instructions, estimate, samples)
                : status == Status::disturbed ? Reading::disturbed(estimate, samples, reason)
                                              : Reading::absent(status, reason);
  if (*rc::gen::arbitrary<bool>()) row.quiet_floor = any_figure();
  if (*rc::gen::arbitrary<bool>()) row.distribution = {{0.5, 0}, {0.999, std::abs(any_figure())}};
  if (*rc::gen::arbitrary<bool>()) row.withdrawn = {estimate, samples};
  return row;
}

TEST(Reader, ReadsBackExactlyWhatWasWritten) {
  tests::expect_property([] {
    std::vector<results::Run> runs(*rc::gen::inRange(1, 4));
    for (results::Run& run : runs) {
      run.tool = {{any_text(), any_text()}, {"same", true}};
      run.machine = {{any_text(), any_figure()}, {any_text(), *rc::gen::arbitrary<bool>()}};
      run.complete = *rc::gen::arbitrary<bool>();
      for (std::size_t count = *rc::gen::inRange(0, 4); count > 0; --count)
        run.rows.push_back(any_row(count));
    }
    const std::string text = write_json(runs);
    RC_ASSERT(Json::accept(text));
    RC_ASSERT(read_runs(text) == runs);
  });
}

}  // namespace
}  // namespace results
