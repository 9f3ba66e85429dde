// The two views that split a switch into its phases.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "results/model/groups.hpp"
#include "results/model/text.hpp"
#include "results/views/view_cells.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

constexpr int bar_width = 16;

bool has_figure(const Measurement& measurement, std::string_view metric) {
  return std::any_of(measurement.rows.begin(), measurement.rows.end(),
                     [metric](const Row* row) { return row->metric == metric && row->reading.value(); });
}

bool is_split(const Measurement& measurement) {
  return std::any_of(measurement.rows.begin(), measurement.rows.end(),
                     [](const Row* row) { return row->phase != "total" && row->reading.value(); });
}

std::string share_bar(const Measurement& measurement, std::string_view phase, std::string_view metric) {
  const auto part = measurement.value(phase, metric);
  const auto total = measurement.value("total", metric);
  return part && total && phase_rank(phase) < phase_rank("total") ? bar(*part / *total, bar_width) : "";
}

void add_phase_row(Grid& grid, std::string_view phase, std::vector<Text> cells) {
  if (std::all_of(cells.begin(), cells.end(), [](const Text& cell) { return cell.text.empty(); })) return;
  cells.insert(cells.begin(), phase_title(phase));
  if (phase == "total") emphasise(cells);
  grid.rows.push_back(std::move(cells));
}

Grid phase_grid(const Measurement& one) {
  const std::string loop = "in the loop";
  const std::string alone = one.about().arch == "arm64" ? "alone (cntvct)" : "alone (rdtsc)";
  Grid grid{{{"phase", Column::words},
             {"ns", Column::numbers, loop},
             {"cycles", Column::numbers, loop},
             {"±", Column::numbers, loop},
             {"", Column::bars, loop},
             {"ns", Column::numbers, alone},
             {"cycles", Column::numbers, alone},
             {"instructions"},
             {"locked"},
             {"", Column::bars},
             {"", Column::words}},
            {}};
  for (const std::string_view phase : phases_of({&one, 1})) {
    const auto figure = [&](std::string_view metric) { return figure_cell(one, phase, metric); };
    add_phase_row(grid, phase,
                  {figure("ns"), figure("cycles"), margin_cell(one, phase), share_bar(one, phase, "ns"),
                   figure("alone_ns"), figure("alone_cycles"), figure("instructions"), figure("locked_ops"),
                   one.emulated() ? share_bar(one, phase, "instructions") : "",
                   phase == "total" ? status_cell(one) : Text()});
  }
  return grid;
}

// Counters, and any other metric that has no sentence in other_totals_line.
Grid counter_grid(const Measurement& one) {
  auto metrics = other_metrics_of({&one, 1});
  std::erase_if(metrics,
                [](std::string_view metric) { return metric == "resident_bytes" || metric == "late_ns"; });
  Grid grid{{{"phase", Column::words}}, {}};
  for (const std::string_view metric : metrics) grid.columns.emplace_back(std::string(metric));
  for (const std::string_view phase : phases_of({&one, 1})) {
    std::vector<Text> cells;
    cells.reserve(metrics.size());
    for (const std::string_view metric : metrics) cells.push_back(figure_cell(one, phase, metric));
    add_phase_row(grid, phase, std::move(cells));
  }
  return grid;
}

void add_other_totals(Document& document, const Measurement& one) {
  std::vector<std::string> sentences;
  if (const auto ns = one.value("total", "unfiltered_ns")) {
    sentences.push_back(fmt::format("Over all batches, quiet or not: {} ns.", figure_text(*ns)));
  }
  if (const auto bytes = one.value("total", "resident_bytes")) {
    sentences.push_back(fmt::format("Resident: {:.0f} bytes a goroutine.", *bytes));
  }
  if (const auto ns = one.value("total", "late_ns")) {
    sentences.push_back(fmt::format("A wake-up is {} ns late.", figure_text(*ns)));
  }
  if (!sentences.empty()) document.emplace_back(Text(fmt::format("{}", fmt::join(sentences, " "))));
}

void add_explanations(Document& document, Measurements measurements) {
  if (std::any_of(measurements.begin(), measurements.end(), [](const Measurement& one) {
        return has_figure(one, "alone_cycles") || has_figure(one, "alone_ns");
      })) {
    document.emplace_back(
        Text("The CPU overlaps neighbouring phases, so the figures taken alone do not add up to the total.",
             Tone::faint));
  }
  const auto saved = [](const Measurement& one) -> std::string_view {
    const Row& row = one.about();
    if (!is_split(one)) return "";
    if (row.arch == "amd64") return "amd64 saves and restores sp, pc and bp; it has no link register.";
    if (row.arch == "arm64")
      return "arm64 saves and restores sp, pc, bp and lr; lr_save is part of g → g0 and g0 → g.";
    return "";
  };
  for (const std::string_view line : distinct(measurements, saved)) {
    if (!line.empty()) document.emplace_back(Text(std::string(line), Tone::faint));
  }
}

Grid totals_grid(Measurements all, const std::vector<std::string>& names, bool units_differ) {
  double longest = 0;
  for (const Measurement& one : all) longest = std::max(longest, one.value("total", "ns").value_or(0));
  Grid grid{{{"total", Column::words},
             {"per", Column::words},
             {"ns"},
             {"cycles"},
             {"±"},
             {"ratio"},
             {"", Column::bars},
             {"unfiltered ns"},
             {"instr."},
             {"locked"},
             {"", Column::words}},
            {}};
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Measurement& one = all[index];
    const auto figure = [&](std::string_view metric) { return figure_cell(one, "total", metric); };
    grid.rows.push_back({names[index], units_differ ? per_title(one.per()) : "", figure("ns"),
                         figure("cycles"), margin_cell(one, "total"), ratio_cell(all.front(), one, "total"),
                         bar(one.value("total", "ns").value_or(0) / longest, bar_width / 2),
                         figure("unfiltered_ns"), figure("instructions"), figure("locked_ops"),
                         status_cell(one)});
  }
  return grid;
}

Grid phases_side_by_side(Measurements all, const std::vector<std::string>& names) {
  Grid grid{{{"phase", Column::words}}, {}};
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!is_split(all[index])) continue;
    for (const char* title : {"ns", "cycles", "ratio", "alone", "instr.", "locked"}) {
      grid.columns.emplace_back(title, Column::numbers, names[index]);
    }
  }
  for (const std::string_view phase : phases_of(all)) {
    std::vector<Text> cells;
    for (const Measurement& one : all) {
      const auto figure = [&](std::string_view metric) { return figure_cell(one, phase, metric); };
      if (!is_split(one)) continue;
      cells.insert(cells.end(), {figure("ns"), figure("cycles"), ratio_cell(all.front(), one, phase),
                                 figure("alone_cycles"), figure("instructions"), figure("locked_ops")});
    }
    add_phase_row(grid, phase, std::move(cells));
  }
  return grid;
}

}  // namespace

void add_full_view(Document& document, const Measurement& measurement) {
  const Row& row = measurement.about();
  const Measurements alone(&measurement, 1);
  document.emplace_back(Heading{
      fmt::format("{}, {}, per {}", workload_title(row), runtime_title(row), per_title(measurement.per()))});
  add_machines(document, alone);
  document.emplace_back(phase_grid(measurement));
  document.emplace_back(counter_grid(measurement));
  add_other_totals(document, measurement);
  add_explanations(document, alone);
  add_reasons(document, alone);
}

void add_side_by_side(Document& document, Measurements measurements) {
  const std::vector<std::string> names = variant_names(measurements);
  const auto units = distinct(measurements, [](const Measurement& one) { return one.per(); });
  const auto runtimes =
      distinct(measurements, [](const Measurement& one) { return runtime_title(one.about()); });
  document.emplace_back(Heading{workload_title(measurements.front().about()) +
                                (runtimes.size() == 1 ? ", " + runtimes.front() : "") +
                                (units.size() == 1 ? ", per " + per_title(units.front()) : "")});
  add_machines(document, measurements);
  document.emplace_back(totals_grid(measurements, names, units.size() > 1));
  document.emplace_back(phases_side_by_side(measurements, names));
  document.emplace_back(other_totals(measurements, names, true));

  std::string legend = runtimes.size() > 1 ? fmt::format("Runtimes: {}. ", fmt::join(runtimes, ", ")) : "";
  if (std::any_of(measurements.begin(), measurements.end(), [&](const Measurement& one) {
        return !ratio_cell(measurements.front(), one, "total").text.empty();
      })) {
    const bool in_cycles = std::all_of(measurements.begin(), measurements.end(), [&](const Measurement& one) {
      return one.about().cpu_model == measurements.front().about().cpu_model && one.value("total", "cycles");
    });
    legend += in_cycles
                  ? "Ratios are of cycles, to the first. "
                  : "Ratios are to the first: of cycles if both have them on one CPU model, else of ns. ";
  }
  if (std::any_of(measurements.begin(), measurements.end(),
                  [](const Measurement& one) { return has_figure(one, "alone_cycles"); })) {
    legend += "Alone is in cycles. ";
  }
  if (!legend.empty()) document.emplace_back(Text(legend.substr(0, legend.size() - 1), Tone::faint));
  add_explanations(document, measurements);
  add_reasons(document, measurements);
}

}  // namespace results
