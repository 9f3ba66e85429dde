#include "results/formats/functions.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "results/compare/compare.hpp"
#include "results/formats/reader.hpp"
#include "results/model/function_changes.hpp"
#include "results/writers.hpp"
#include "tests/results/examples.hpp"
#include "tests/results/property.hpp"

namespace results {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Line {
  std::string path;  // the outermost function first
  double instructions = 0;
  double locked = 0;
  double samples = 0;  // in each of ten groups
};

// Its calls are all in `schedule`.
results::Run run_with(const std::vector<Line>& lines, const tests::Example& example = {}) {
  results::Run run = tests::run_of(example);
  tests::add_row(run, "schedule", "locked_ops", 5, 0, "stepped");
  FunctionCalls calls;
  for (const Line& line : lines) {
    std::optional<std::size_t> place;
    std::istringstream names(line.path);
    for (std::string name; names >> name;) {
      const auto caller = std::exchange(place, std::ranges::find_if(calls, [&](const FunctionCall& call) {
                                                 return call.caller == place && call.function == name;
                                               }) - calls.begin());
      if (place == calls.size()) calls.push_back({"schedule", name, caller});
    }
    FunctionCall& call = calls.at(place.value_or(0));
    call.instructions = {line.instructions};
    call.locked_ops = {line.locked};
    call.samples.assign(10, line.samples);
    if (line.locked != 0) call.locked_at["proc.go:7"] = line.locked;
  }
  for (Row& row : run.rows) {
    if (row.phase == "total" && row.metric == "instructions") row.calls = calls;
  }
  return run;
}

const std::vector<Line> usual = {{"park", 40, 0, 100},
                                 {"park ready", 100, 1, 300},
                                 {"park ready wakep", 200, 0, 0},
                                 {"park lock", 100, 4, 600}};

std::vector<Line> usual_and(const std::vector<Line>& more) {
  std::vector<Line> lines = usual;
  lines.insert(lines.end(), more.begin(), more.end());
  return lines;
}

// "function instructions locked" of each whose counts moved.
std::vector<std::string> ranking(const std::vector<Line>& before, const std::vector<Line>& after) {
  const results::Run base = run_with(before);
  const results::Run other = run_with(after);
  std::vector<std::string> moved;
  for (const FunctionChange& change :
       function_changes({measurements_of(base), false, {}}, {measurements_of(other), false, {}}).ranked) {
    if (!change.counts_moved) continue;
    moved.push_back(std::string(change.function) + " " + signed_count_text(change.charged.instructions) +
                    " " + signed_count_text(change.charged.locked_ops));
  }
  return moved;
}

TEST(FunctionChanges, AFunctionAnswersForTheCallsThatItBeganToMake) {
  EXPECT_THAT(ranking(usual, usual_and({{"park ready wakep", 220, 2},
                                        {"park ready wakep lock", 50, 2},
                                        {"park ready wakep pidleget", 10, 1}})),
              testing::ElementsAre("wakep +80 +5"));
}

TEST(FunctionChanges, ANewFunctionAnswersForItselfAndItsCallees) {
  EXPECT_THAT(ranking(usual, usual_and({{"park", 42}, {"park extra", 5}, {"park extra lock", 20, 2}})),
              testing::ElementsAre("extra +25 +2", "park +2 0"));
}

TEST(FunctionChanges, ARenamedFunctionDoesNotMakeItsCalleesNew) {
  EXPECT_THAT(ranking({{"park", 9}, {"park func1", 5}, {"park func1 ready", 100, 1}},
                      {{"park", 9}, {"park func2", 5}, {"park func2 ready", 103, 1}}),
              testing::ElementsAre("ready +3 0"));
}

TEST(FunctionChanges, TheChargesAddUpToTheChangeInTheTotal) {
  tests::expect_property([](const std::map<std::uint8_t, std::uint8_t>& before,
                            const std::map<std::uint8_t, std::uint8_t>& after) {
    double expected = 0;
    const auto run_of = [&](const auto& counts, int sign) {
      std::vector<Line> lines = {{"root", 1}};
      for (const auto& [path, count] : counts) {
        lines.push_back({"f" + std::to_string(path % 3) + " f" + std::to_string(path / 3 % 7) + " g" +
                             std::to_string(path / 21),
                         1.0 * count});
        expected += sign * count;
      }
      return run_with(lines);
    };
    const results::Run base = run_of(before, -1);
    const results::Run other = run_of(after, 1);
    for (const FunctionChange& change :
         function_changes({measurements_of(base), false, {}}, {measurements_of(other), false, {}}).ranked) {
      expected -= change.charged.instructions;
    }
    RC_ASSERT(expected == 0);
  });
}

TEST(Breakdown, OwnTimesAddUpToThePhaseAndNoneReachesZero) {
  const results::Run run = run_with(usual_and({{"park rare", 1, 0, 0.1}}));
  const Breakdown breakdown(measurements_of(run).front());
  double cycles = 0;
  for (const FunctionCost& one : breakdown.functions()) {
    const Reading own = breakdown.reading(one.phase, metrics::cycles, one.own);
    EXPECT_EQ(own.status(), one.function == "wakep" ? Status::unresolved : Status::ok) << one.function;
    cycles += own.value().value_or(0);
  }
  EXPECT_NEAR(cycles, 100, 1e-9);
  EXPECT_EQ(heaviest_functions(measurements_of(run).front(), "schedule", 1).at(0).function, "lock");
}

TEST(Breakdown, ACallWithinItselfCountsOnce) {
  const results::Run run = run_with({{"a", 1}, {"a b", 2}, {"a b a", 4}});
  EXPECT_THAT(write_functions_csv({&run, 1}),
              HasSubstr(",schedule,a,cum_instructions,7,7,7,switch,stepped,ok\n"));
}

TEST(FunctionsCsv, HasTheDocumentedColumnsAndThePhasesStatus) {
  const results::Run run = tests::with_times(run_with(usual), Status::disturbed);
  const std::string csv = write_functions_csv({&run, 1});
  EXPECT_THAT(csv, testing::StartsWith(
                       "run_id,label,arch,cpu_model,runtime,runtime_version,scenario,goroutines,procs,"
                       "buffer,working_set,phase,function,metric,value,low,high,per,method,status\n"));
  EXPECT_THAT(csv,
              testing::ContainsRegex(",lock,cycles,60,[0-9.]+,[0-9.]+,switch,sampled-estimated,disturbed\n"));
}

TEST(FunctionsGate, NamesWhatMoved) {
  const results::Run base = run_with(usual);
  const results::Run other =
      run_with(usual_and({{"park extra", 9, 2, 500}}), {.run_id = "run2", .schedule = 150});
  const Comparison comparison = compare({{"a", measurements_of(base)}, {"b", measurements_of(other)}});
  EXPECT_THAT(
      gate_of(comparison, 0.03).findings.at(0).text,
      HasSubstr("counts changed in extra (+9 instructions, +2 locked); more time went to extra (+50"));
}

TEST(FunctionViews, KeepNamesAsText) {
  const results::Run run = run_with({{"=<img/src=x>\x1b[2J", 1, 1, 1}});
  EXPECT_THAT(write_html({&run, 1}), Not(HasSubstr("<img")));
  EXPECT_THAT(write_html({&run, 1}), HasSubstr("class=\"flame\""));
  EXPECT_THAT(write_functions_table({&run, 1}), Not(HasSubstr("\x1b")));
  EXPECT_THAT(write_functions_csv({&run, 1}), HasSubstr(",'=<img"));
}

TEST(StoredCalls, AreReadBack) {
  const results::Run run = run_with(usual);
  EXPECT_EQ(read_runs(write_json({&run, 1})).at(0), run);
}

TEST(StoredCalls, AreRefusedWithTheirPlaceIfTheyAreWrong) {
  const results::Run run = run_with(usual);
  const auto fault = [&run](const char* key, const nlohmann::json& value) {
    auto json = nlohmann::json::parse(write_json({&run, 1}));
    json["functions"][0]["calls"][1][key] = value;
    try {
      read_runs(json.dump());
    } catch (const std::invalid_argument& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  EXPECT_THAT(fault("caller", 1), HasSubstr("entry 1, call 1 of \"functions\": \"caller\" must be"));
  EXPECT_THAT(fault("phase", "outside"), HasSubstr("another phase"));
  EXPECT_THAT(fault("instructions", 3), HasSubstr("must be a list"));
  EXPECT_THAT(fault("instructions", {1, 2}), HasSubstr("where others have 1"));
  EXPECT_THAT(fault("samples", std::vector<int>(65)), HasSubstr("limit of 64"));
  EXPECT_THAT(fault("samples", {"x"}), HasSubstr("must be a number"));
  EXPECT_THAT(fault("function", std::string(513, 'f')), HasSubstr("limit of 512"));
  EXPECT_EQ(fault("later", {{"key", {1, 2}}}), "");
}

TEST(StoredCalls, MayNotNestPastTheLimit) {
  std::string path;
  for (std::size_t depth = 0; depth <= deepest_call; ++depth) path += " f";
  const results::Run run = run_with({{path, 1}});
  EXPECT_THROW(read_runs(write_json({&run, 1})), std::invalid_argument);
}

}  // namespace
}  // namespace results
