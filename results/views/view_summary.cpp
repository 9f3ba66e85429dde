#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "results/model/groups.hpp"
#include "results/model/text.hpp"
#include "results/views/view_cells.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

// Beyond this many measurements, a second table would push the first off the screen.
constexpr std::size_t most_with_counters = 12;

Text share_cell(const Measurement& one, std::string_view phase) {
  const auto part = one.value(phase, "ns");
  const auto total = one.value("total", "ns");
  if (!part || !total || *total <= 0) return figure_cell(one, phase, "ns");
  const double percent = 100 * *part / *total;
  return percent < 0.5 ? "<1" : fmt::format("{:.0f}", percent);
}

Grid summary_grid(Measurements all, const std::vector<std::string>& variants) {
  const bool timed =
      !std::all_of(all.begin(), all.end(), [](const Measurement& one) { return one.emulated(); });
  Grid grid{{{"scenario", Column::words},
             {"size", Column::words},
             {"", Column::words},
             {"ns"},
             {"cycles"},
             {"±"},
             {"ratio"},
             {"instr."}},
            {}};
  for (const char* title : {"g→g0", "sched", "g0→g", "out", "touch", "idle"}) {
    grid.columns.emplace_back(title, Column::numbers, timed ? "% of the time" : "instructions");
  }
  std::size_t base = 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Measurement& one = all[index];
    if (Workload(one.about()) != Workload(all[base].about())) base = index;
    const Text margin = margin_cell(one, "total");
    std::vector<Text> row{
        one.about().scenario,
        sizes_title(one.about()),
        variants[index],
        figure_cell(one, "total", "ns"),
        figure_cell(one, "total", "cycles"),
        status_cell(one).text == "disturbed" ? Text("!" + margin.text, Tone::warning) : margin,
        ratio_cell(all[base], one, "total"),
        figure_cell(one, "total", "instructions")};
    for (const PhaseInfo& info : kParts) {
      const std::string_view phase = info.name;
      row.push_back(timed ? share_cell(one, phase) : figure_cell(one, phase, "instructions"));
    }
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

// "Per switch; per round trip for bare; per wait for sleep, starvation."
std::string units_line(Measurements all) {
  auto groups = group_by(all, [](const Measurement& one) { return one.per(); });
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  std::string line = "Per " + per_title(groups.front().front().per());
  for (const auto& group : std::span(groups).subspan(1)) {
    const auto scenarios = distinct(group, [](const Measurement& one) { return one.about().scenario; });
    line += fmt::format("; per {} for {}", per_title(group.front().per()), fmt::join(scenarios, ", "));
  }
  return line + ".";
}

// A long summary has room only for the figures that are the point of their measurement.
void add_other_metrics(Document& document, Measurements all, const std::vector<std::string>& variants) {
  std::map<std::string_view, std::set<std::uint64_t>> counts;
  for (const Measurement& one : all) counts[one.about().scenario].insert(one.about().goroutines);
  const bool roomy = all.size() <= most_with_counters;
  std::vector<Measurement> shown;
  std::vector<std::string> names;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Row& row = all[index].about();
    if (!roomy && counts[row.scenario].size() == 1 && !all[index].value("total", "late_ns")) continue;
    shown.push_back(all[index]);
    names.push_back(fmt::format("{}, {}{}{}", row.scenario, sizes_title(row),
                                variants[index].empty() ? "" : ", ", variants[index]));
  }
  const Grid grid = tidied(other_totals(shown, names, roomy));
  if (grid.rows.size() != 1) {
    document.emplace_back(grid);
    return;
  }
  std::string line = grid.rows[0][0].text + ":";
  for (std::size_t index = 1; index < grid.columns.size(); ++index)
    line += fmt::format(" {} {},", grid.rows[0][index].text, grid.columns[index].title);
  line.back() = '.';
  document.emplace_back(Text(line));
}

}  // namespace

void add_summary(Document& document, Measurements measurements) {
  std::vector<Measurement> all;
  for (const auto& group : by_workload(measurements)) all.insert(all.end(), group.begin(), group.end());
  const std::vector<std::string> variants = variant_names(all);
  const auto runtimes = distinct(all, [](const Measurement& one) { return runtime_title(one.about()); });
  document.emplace_back(
      Heading{fmt::format("{}, {}", counted(all.size(), "measurement"), fmt::join(runtimes, ", "))});
  add_machines(document, all);
  document.emplace_back(summary_grid(all, variants));
  add_other_metrics(document, all, variants);
  const bool disturbed = std::any_of(
      all.begin(), all.end(), [](const Measurement& one) { return status_cell(one).text == "disturbed"; });
  document.emplace_back(Text(
      units_line(all) + (disturbed ? " ! is disturbed." : "") + " Every figure is in --format csv and json.",
      Tone::faint));
  add_reasons(document, all, Detail::summary);
}

}  // namespace results
