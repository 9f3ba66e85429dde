// Made-up results with round figures.
#pragma once

#include <string>
#include <utility>

#include "results/model/record.hpp"

namespace tests {

struct Example {
  std::string run_id = "run1";
  std::string label = "Zen";
  std::string arch = "amd64";
  std::string cpu_model = "Zen";
  std::string runtime = "gmp";
  std::string runtime_version = "go1.26";
  std::string scenario = "chan-pingpong";
  std::uint64_t goroutines = 2;
  std::uint64_t working_set = 0;
  std::string per = "switch";
  double schedule = 100;  // cycles; the other phases take 300
  double margin = 0.003;  // of the total; the phases' is ten times this
  double gigahertz = 4;
  double schedule_instructions = 440;  // the other phases have 560
  double floor = 0.08;
  std::string version = "0.2.0";
};

inline results::Row row_of(const Example& example, const std::string& phase, const std::string& metric,
                           double value, double margin, const std::string& method) {
  results::Row row{example.run_id,
                   example.label,
                   example.arch,
                   example.cpu_model,
                   example.runtime,
                   example.runtime_version,
                   example.scenario,
                   example.goroutines,
                   1,
                   0,
                   example.working_set,
                   phase,
                   metric,
                   results::Reading::measured(results::metric_named(metric),
                                              {value, value * (1 - margin), value * (1 + margin)},
                                              std::vector<double>(margin == 0 ? 1 : 15, value)),
                   example.per,
                   method};
  return row;
}

inline void set_reading(results::Row& row, const results::Estimate& estimate,
                        std::vector<double> samples = {}) {
  row.reading = results::Reading::measured(results::metric_named(row.metric), estimate, std::move(samples));
}

inline results::Run run_of(const Example& example = {}) {
  results::Run run{{{"compiler", "GCC 12"}, {"version", example.version}},
                   {{"core_hz", example.gigahertz * 1e9}, {"quiet_floor", example.floor}, {"smt", "on"}},
                   true,
                   {}};
  const auto add = [&](const std::string& phase, double cycles, double instructions) {
    const double margin = phase == "total" ? example.margin : 10 * example.margin;
    const std::string method = phase == "total" ? "timed" : "sampled";
    run.rows.push_back(row_of(example, phase, "ns", cycles / example.gigahertz, margin, method));
    run.rows.push_back(row_of(example, phase, "cycles", cycles, margin, method + "-estimated"));
    run.rows.push_back(row_of(example, phase, "instructions", instructions, 0, "stepped"));
  };
  add("g_to_g0", 12, 22);
  add("schedule", example.schedule, example.schedule_instructions);
  add("g0_to_g", 8, 14);
  add("outside", 280, 524);
  add("total", 300 + example.schedule, 560 + example.schedule_instructions);
  run.rows.push_back(row_of(example, "total", "unfiltered_ns",
                            1.25 * (300 + example.schedule) / example.gigahertz, 0.05, "timed"));
  for (results::Row& row : run.rows) {
    if (row.phase == "total" && example.version != "0.1.0") row.quiet_floor = example.floor;
  }
  return run;
}

inline results::Run joined(results::Run run, const results::Run& more) {
  run.rows.insert(run.rows.end(), more.rows.begin(), more.rows.end());
  return run;
}

// Gives every time this status, and takes its value away unless it is only disturbed.
inline results::Run with_times(results::Run run, results::Status status,
                               const std::string& reason = "the reason") {
  for (results::Row& row : run.rows) {
    if (row.method == "stepped") continue;
    row.reading = status == results::Status::disturbed ? row.reading.disturbed(reason)
                                                       : results::Reading::absent(status, reason);
  }
  return run;
}

}  // namespace tests
