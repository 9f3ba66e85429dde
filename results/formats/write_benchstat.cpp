// Go's benchmark text: a line for each worker process, so that benchstat can do its own statistics.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/formats/exports.hpp"
#include "results/formats/writers.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

std::string unit_of(const Row& row) {
  if (row.metric == "resident_bytes") return "resident-B/goroutine";
  std::string name = row.metric;
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '_' || c == ':'; }, '-');
  // Exactness is declared for a unit, so counts that vary need one of their own.
  return (row.method == "stepped-partial" ? "mean-" : "") + name_part(name) + "/op";
}

// benchstat would read a name's last "-8" as GOMAXPROCS.
std::string last_part(std::string_view text) {
  std::string part = name_part(text);
  if (const std::size_t dash = part.rfind('-'); dash != std::string::npos) part.replace(dash, 1, "%2D");
  return part;
}

void add_phase(std::string& text, const std::string& stem, const std::vector<Pooled>& figures,
               std::set<std::string>& exact_units) {
  std::vector<std::string> lines;
  bool disturbed = false;
  for (const Pooled& figure : figures) {
    const std::string unit = unit_of(*figure.row);
    if (figure.row->method == "stepped") exact_units.insert(unit);
    disturbed |= figure.row->reading.status() == Status::disturbed;
    std::size_t line = 0;
    for (const Row* row : figure.used) {
      for (const double sample : row->reading.samples().empty()
                                     ? std::span(&row->reading.estimate()->value, 1)
                                     : std::span(row->reading.samples())) {
        lines.resize(std::max(lines.size(), line + 1));
        lines[line++].append(fmt::format(FMT_COMPILE(" {} "), sample)) += unit;
      }
    }
  }
  const std::string name =
      fmt::format("BenchmarkSwitch/scenario={}/phase={}", stem, last_part(figures.front().row->phase));
  if (disturbed) text += "# disturbed " + name + '\n';
  for (const std::string& line : lines) text.append(name).append(" 1").append(line) += '\n';
}

}  // namespace

std::string write_benchstat(Runs runs, Style /*style*/) {
  const auto machine_of = [](const Export& one) {
    return std::pair(one.cohort.about().arch, one.cohort.about().cpu_model);
  };
  std::string text;
  std::set<std::string> exact_units;
  for (const auto& machine : group_by(exports_of(runs), machine_of)) {
    const Row& row = machine.front().cohort.about();
    text += fmt::format("goos: linux\ngoarch: {}\npkg: gmpbench\ncpu: {}\n", printable(row.arch),
                        printable(row.cpu_model));
    for (const Export& one : machine) {
      for (const auto& phase : measured_phases(one.cohort)) add_phase(text, one.name, phase, exact_units);
    }
  }
  for (const std::string& unit : exact_units) text += "Unit " + unit + " assume=exact\n";
  return text;
}

}  // namespace results
