#include "results/views/view_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/model/groups.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

template <typename Wanted>
std::vector<std::string_view> names_in(Measurements measurements, std::string Row::*column, Wanted wanted) {
  std::vector<std::string_view> names;
  for (const Measurement& measurement : measurements) {
    for (const Row* row : measurement.rows) {
      if (wanted(*row)) names.emplace_back(row->*column);
    }
  }
  return distinct(names, [](std::string_view name) { return name; });
}

}  // namespace

Text figure_cell(const Row& row, std::optional<double> value) {
  if (!value || row.reading.status() > Status::disturbed)
    return row.reading.status() == Status::unresolved ? Text("?", Tone::faint) : Text();
  const Tone tone = row.reading.status() == Status::ok ? Tone::plain : Tone::warning;
  if (row.metric == "resident_bytes") return {count_text(std::round(*value)), tone};
  if (row.method == "stepped") return {count_text(*value), tone};
  return {(row.method == "stepped-partial" ? "~" : "") + figure_text(*value), tone};
}

Text figure_cell(const Measurement& measurement, std::string_view phase, std::string_view metric) {
  const Row* row = measurement.find(phase, metric);
  return row != nullptr ? figure_cell(*row, row->reading.value()) : Text();
}

Text margin_cell(const Measurement& measurement, std::string_view phase) {
  const Row* row = measurement.find(phase, measurement.value(phase, "cycles") ? "cycles" : "ns");
  if (row == nullptr || !row->reading.value() || !row->reading.low() || !row->reading.high() ||
      *row->reading.value() == 0)
    return {};
  return {percent_text((*row->reading.high() - *row->reading.low()) / 2 / std::abs(*row->reading.value())),
          Tone::faint};
}

Text ratio_cell(const Measurement& base, const Measurement& other, std::string_view phase) {
  const bool in_cycles = base.about().cpu_model == other.about().cpu_model && base.value(phase, "cycles") &&
                         other.value(phase, "cycles");
  const auto from = base.value(phase, in_cycles ? "cycles" : "ns");
  const auto to = other.value(phase, in_cycles ? "cycles" : "ns");
  if (&base == &other || !from || !to || *from <= 0 || base.per() != other.per()) return {};
  return fmt::format("{:.{}f}×", *to / *from, *to / *from < 9.995 ? 2 : 1);
}

Text status_cell(const Measurement& measurement) {
  for (const std::string_view metric : {"ns", "cycles"}) {
    const Row* total = measurement.find("total", metric);
    if (total == nullptr || total->reading.status() == Status::ok) continue;
    if (total->reading.value() || metric == "ns")
      return {std::string(name_of(total->reading.status())), Tone::warning};
  }
  return {};
}

std::vector<std::string_view> phases_of(Measurements measurements) {
  auto phases = names_in(measurements, &Row::phase, [](const Row& row) {
    return row.reading.value() || row.reading.status() == Status::unresolved;
  });
  std::stable_sort(phases.begin(), phases.end(),
                   [](std::string_view a, std::string_view b) { return phase_rank(a) < phase_rank(b); });
  return phases;
}

bool is_present(Measurements measurements, std::string_view phase) {
  return std::any_of(measurements.begin(), measurements.end(), [phase](const Measurement& one) {
    return std::any_of(one.rows.begin(), one.rows.end(), [phase](const Row* row) {
      return row->phase == phase &&
             (row->reading.value() > 0.0 || row->reading.status() == Status::unresolved);
    });
  });
}

std::vector<std::string_view> other_metrics_of(Measurements measurements) {
  constexpr std::string_view fixed[] = {"ns",           "cycles",     "alone_ns",     "alone_cycles",
                                        "instructions", "locked_ops", "unfiltered_ns"};
  return names_in(measurements, &Row::metric, [&](const Row& row) {
    return row.reading.value() &&
           std::find(std::begin(fixed), std::end(fixed), row.metric) == std::end(fixed);
  });
}

Grid other_totals(Measurements measurements, const std::vector<std::string>& names, bool with_counters) {
  auto metrics = other_metrics_of(measurements);
  if (!with_counters) std::erase_if(metrics, is_counter);
  Grid grid{{{"", Column::words}}, {}};
  for (const std::string_view metric : metrics) grid.columns.emplace_back(std::string(metric));
  for (std::size_t index = 0; index < measurements.size(); ++index) {
    std::vector<Text> row{names[index]};
    for (const std::string_view metric : metrics)
      row.push_back(figure_cell(measurements[index], "total", metric));
    if (std::any_of(row.begin() + 1, row.end(), [](const Text& cell) { return !cell.text.empty(); })) {
      grid.rows.push_back(std::move(row));
    }
  }
  return grid;
}

void emphasise(std::vector<Text>& row) {
  for (Text& cell : row) cell.tone = cell.tone == Tone::plain ? Tone::strong : cell.tone;
}

}  // namespace results
