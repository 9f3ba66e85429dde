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

// What the run's first measurement is like, with another figure.
inline void add_row(results::Run& run, const std::string& phase, const std::string& metric, double value,
                    double margin, const std::string& method) {
  results::Row row = run.rows.front();
  row.phase = phase;
  row.metric = metric;
  row.method = method;
  row.reading = row_of({}, phase, metric, value, margin, method).reading;
  run.rows.push_back(std::move(row));
}

// Adds the four phases timed alone, at 4 GHz.
inline results::Run with_stamps(results::Run run, double g_to_g0 = 24) {
  for (const auto& [phase, cycles] :
       {std::pair("g_to_g0", g_to_g0), {"schedule", 120}, {"g0_to_g", 12}, {"outside", 320}}) {
    add_row(run, phase, "alone_ns", cycles / 4, 0.01, "stamped");
    add_row(run, phase, "alone_cycles", cycles, 0.01, "stamped-estimated");
  }
  return run;
}

// Adds what a wake-up on another P has. The thief's sleep is all of the median but 10 µs.
inline results::Run with_latencies(results::Run run, double p50 = 60'000, double p99 = 90'000) {
  add_row(run, "total", "p50_ns", p50, 0.01, "timed");
  run.rows.back().distribution = {{0.1, p50 / 2}, {0.5, p50}, {0.99, p99}, {1, 9e6}};
  add_row(run, "total", "p99_ns", p99, 0.02, "timed");
  add_row(run, "total", "p999_ns", 1, 0, "timed");
  run.rows.back().reading = results::Reading::unresolved("too few events");
  add_row(run, "total", "thread_wake_ns", 9000, 0.01, "difference");
  add_row(run, "total", "thief_sleep_ns", p50 - 10'000, 0.01, "difference");
  add_row(run, "total", "steal_ns", 1000, 0.01, "difference");
  add_row(run, "total", "cpu_ns", 180, 0.01, "timed");
  add_row(run, "total", "moved_share", 0.98, 0.01, "timed");
  return run;
}

// As a measurement is stored whose worker failed.
inline results::Run failed(const Example& example = {}) {
  results::Run run = run_of(example);
  run.rows = {row_of(example, "total", "ns", 1, 0, "timed")};
  run.rows[0].reading = results::Reading::unavailable("the worker was killed");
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
