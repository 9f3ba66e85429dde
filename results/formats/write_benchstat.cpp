// Go's benchmark text: a line for each worker process, so that benchstat can do its own statistics.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "results/formats/exports.hpp"
#include "results/formats/formats.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

std::string unit_of(const Row& row) {
  const Unit unit = metric_named(row.metric).unit;
  if (unit == Unit::bytes) return "resident-B/goroutine";
  std::string name = row.metric;
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '_' || c == ':'; }, '-');
  // Exactness is declared for a unit, so counts that vary need one of their own.
  return (row.method == "stepped-partial" ? "mean-" : "") + name_part(name) +
         (unit == Unit::share ? "" : "/op");
}

// benchstat would read a name's last "-8" as GOMAXPROCS.
std::string last_part(std::string_view text) {
  std::string part = name_part(text);
  if (const std::size_t dash = part.rfind('-'); dash != std::string::npos) part.replace(dash, 1, "%2D");
  return part;
}

// benchstat takes the median of a figure's lines, and drops a time of 0. The samples of a rare event are too
// skewed for that, and those of a short phase hide the sampler's own error. The figure then stands for them.
std::span<const double> lines_of(const Row& row) {
  constexpr double tolerance = 0.02;
  const Estimate& estimate = *row.reading.estimate();
  const std::span figure(&estimate.value, 1);
  const std::vector<double>& samples = row.reading.samples();
  const Metric metric = metric_named(row.metric);
  if (samples.empty() || (phase_named(row.phase).too_short_to_sample && metric.topic == Topic::loop))
    return figure;
  if (metric.is_time() && *std::min_element(samples.begin(), samples.end()) <= 0) return figure;
  return std::abs(median(samples) - estimate.value) <= tolerance * estimate.value ? std::span(samples)
                                                                                  : figure;
}

void add_phase(std::string& text, const std::string& stem, const std::vector<Pooled>& figures,
               std::set<std::string>& exact_units) {
  std::vector<std::string> lines;
  for (const Pooled& figure : figures) {
    const std::string unit = unit_of(*figure.row);
    if (figure.row->method == "stepped") exact_units.insert(unit);
    std::size_t line = 0;
    for (const Row* row : figure.used) {
      for (const double sample : lines_of(*row)) {
        lines.resize(std::max(lines.size(), line + 1));
        lines[line++].append(fmt::format(FMT_COMPILE(" {} "), sample)) += unit;
      }
    }
  }
  const std::string name =
      fmt::format("BenchmarkSwitch/scenario={}/phase={}", stem, last_part(figures.front().row->phase));
  for (const std::string& line : lines) text.append(name).append(" 1").append(line) += '\n';
}

}  // namespace

std::string benchstat_head(std::string_view arch, std::string_view cpu_model) {
  return fmt::format("goos: linux\ngoarch: {}\npkg: gmpbench\ncpu: {}\n", printable(arch),
                     printable(cpu_model));
}

std::string write_benchstat(Runs runs, Style /*style*/) {
  const auto machine_of = [](const Export& one) {
    return std::pair(one.cohort.about().arch, one.cohort.about().cpu_model);
  };
  std::string text;
  std::set<std::string> exact_units;
  for (const auto& machine : group_by(exports_of(runs), machine_of)) {
    const Row& row = machine.front().cohort.about();
    text += benchstat_head(row.arch, row.cpu_model);
    for (const Export& one : machine) {
      const Exported figures = exported_figures(one.cohort);
      if (const std::string_view caveat = caveat_of(one.cohort.about()); !caveat.empty())
        text += fmt::format("# {}\n", caveat);
      if (!figures.disturbed.empty()) {
        text += fmt::format("# disturbed figures of {} are left out: {}\n", one.name,
                            printable(figures.disturbed));
      }
      for (const auto& phase : figures.phases) add_phase(text, one.name, phase, exact_units);
    }
  }
  for (const std::string& unit : exact_units) text += "Unit " + unit + " assume=exact\n";
  return text;
}

}  // namespace results
