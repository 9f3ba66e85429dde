// Google Benchmark's JSON, for dashboards: one row for each phase that has a time, its other figures as
// user counters.
#include <algorithm>

#include "results/formats/exports.hpp"
#include "results/formats/formats.hpp"
#include "results/formats/json.hpp"

namespace results {
namespace {

Json gbench_row(const std::string& name, const Pooled& time) {
  const std::string_view caveat = caveat_of(*time.row);
  return {{"name", name},
          {"run_name", name},
          {"run_type", "iteration"},
          {"repetitions", 1},
          {"repetition_index", 0},
          {"threads", 1},
          {"iterations", 1},
          {"real_time", json_of(time.value())},
          {"cpu_time", json_of(time.value())},
          {"time_unit", "ns"},
          {"label", caveat.empty() ? name_of(Status::ok) : caveat}};
}

void add_phase(JsonDocument& document, const std::string& stem, const std::vector<Pooled>& figures) {
  const std::string name = stem + "/phase=" + name_part(figures.front().row->phase);
  const auto time = std::find_if(figures.begin(), figures.end(),
                                 [](const Pooled& figure) { return figure.row->metric == metrics::ns.name; });
  if (time != figures.end()) {
    Json row = gbench_row(name, *time);
    for (const Pooled& figure : figures) {
      if (figure.row->metric == metrics::cpu_ns.name) row["cpu_time"] = json_of(figure.value());
      if (&figure != &*time) row.emplace(figure.row->metric, json_of(figure.value()));
    }
    document.add_element(row);
  }
  // Dashboards plot no user counter, so a percentile also gets a row of its own.
  for (const Pooled& figure : figures) {
    if (metric_named(figure.row->metric).topic == Topic::latency) {
      document.add_element(gbench_row(name + "/metric=" + figure.row->metric, figure));
    }
  }
}

}  // namespace

std::string write_gbench(Runs runs, Style /*style*/) {
  JsonDocument document;
  Json context{{"executable", "gmpbench"}, {"caches", Json::array()}};
  std::vector<std::pair<std::string, Exported>> all;
  for (const Export& one : exports_of(runs)) {
    all.emplace_back(one.name, exported_figures(one.cohort));
    if (!all.back().second.disturbed.empty()) context["disturbed"].push_back(one.name);
  }
  document.add("context", context);
  document.add_list("benchmarks");
  for (const auto& [name, figures] : all) {
    for (const auto& phase : figures.phases) add_phase(document, name, phase);
  }
  return std::move(document).text();
}

}  // namespace results
