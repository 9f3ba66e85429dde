// Two sides of made-up results, compared.
#pragma once

#include <gmock/gmock.h>

#include "results/compare/compare.hpp"
#include "results/writers.hpp"
#include "tests/results/examples.hpp"

namespace tests {

using Runs = std::vector<results::Run>;

inline Runs with_ids(Runs runs, const std::string& stem) {
  for (results::Run& run : runs) {
    for (results::Row& row : run.rows) row.run_id = stem + std::to_string(&run - runs.data());
  }
  return runs;
}

// Two files, "base" and "head".
struct Pair {
  Pair(Runs base_runs, Runs head_runs, std::string_view metric = {})
      : base(with_ids(std::move(base_runs), "base")),
        head(with_ids(std::move(head_runs), "head")),
        comparison(results::compare(
            {{"base", results::measurements_of(base)}, {"head", results::measurements_of(head)}}, metric)) {}
  Pair(const results::Run& base_run, const results::Run& head_run, std::string_view metric = {})
      : Pair(Runs{base_run}, Runs{head_run}, metric) {}

  [[nodiscard]] results::Contrast contrast(std::string_view phase = "total",
                                           std::string_view metric = {}) const {
    const results::Match& match = comparison.matches.at(0);
    return {match, match.others.at(0), phase, metric.empty() ? match.metric : metric};
  }
  [[nodiscard]] results::Gate gate(double limit = 0.03) const { return results::gate_of(comparison, limit); }
  [[nodiscard]] std::string table() const { return results::write_comparison_table(comparison); }

  Runs base;
  Runs head;
  results::Comparison comparison;
};

inline auto refuses(const std::string& words) {
  return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(words));
}

inline Runs runs_with_totals(const std::vector<double>& totals) {
  Runs runs;
  for (const double total : totals) runs.push_back(run_of({.schedule = total - 300}));
  return runs;
}

inline const results::Run arm = run_of({.label = "V2",
                                        .arch = "arm64",
                                        .cpu_model = "V2",
                                        .schedule = 50,
                                        .gigahertz = 2,
                                        .schedule_instructions = 300,
                                        .floor = 0.2});

}  // namespace tests
