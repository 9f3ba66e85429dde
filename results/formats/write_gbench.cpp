// Google Benchmark's JSON, for dashboards: one row for each phase that has a time, its other figures as
// user counters.
#include <fmt/format.h>

#include <algorithm>

#include "results/formats/exports.hpp"
#include "results/formats/fields.hpp"
#include "results/formats/writers.hpp"

namespace results {
namespace {

std::optional<std::string> gbench_row(const std::string& stem, const std::vector<Pooled>& figures) {
  const auto time = std::find_if(figures.begin(), figures.end(),
                                 [](const Pooled& figure) { return figure.row->metric == "ns"; });
  // After a stored 0, a dashboard finds every value infinitely worse.
  if (time == figures.end() || time->estimate.value <= 0) return {};
  const std::string name = stem + "/phase=" + name_part(time->row->phase);
  constexpr std::uint64_t one = 1;
  const Fields fields{{"name", name},
                      {"run_name", name},
                      {"run_type", "iteration"},
                      {"repetitions", one},
                      {"repetition_index", std::uint64_t{0}},
                      {"threads", one},
                      {"iterations", one},
                      {"real_time", time->value()},
                      {"cpu_time", time->value()},
                      {"time_unit", "ns"},
                      {"label", name_of(time->row->reading.status())}};
  std::string text = "{" + json_members(fields);
  for (const Pooled& figure : figures) {
    const std::string& metric = figure.row->metric;
    if (&figure == &*time ||
        std::any_of(fields.begin(), fields.end(), [&](const Field& field) { return field.name == metric; }))
      continue;
    text += fmt::format(", {}: {}", json_value(metric), json_value(figure.value()));
  }
  return text + "}";
}

}  // namespace

std::string write_gbench(Runs runs, Style /*style*/) {
  std::vector<std::string> rows;
  for (const Export& one : exports_of(runs)) {
    for (const auto& phase : measured_phases(one.cohort)) {
      if (auto row = gbench_row(one.name, phase)) rows.push_back(std::move(*row));
    }
  }
  return fmt::format(
      "{{\n  \"context\": {{\"executable\": \"gmpbench\", \"caches\": []}},\n  \"benchmarks\": {}\n}}\n",
      json_lines(rows));
}

}  // namespace results
