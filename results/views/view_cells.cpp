#include "results/views/view_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/model/groups.hpp"
#include "results/model/meanings.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

constexpr std::string_view total = name_of(kTotal);

template <typename Wanted>
std::vector<std::string_view> names_in(Measurements measurements, std::string Row::*column, Wanted wanted) {
  std::vector<std::string_view> names;
  for (const Measurement& measurement : measurements) {
    for (const Row* row : measurement.rows) {
      if (row->reading.status() == Status::unresolved || wanted(*row)) names.emplace_back(row->*column);
    }
  }
  return distinct(names, [](std::string_view name) { return name; });
}

}  // namespace

Text figure_cell(const Row& row, std::optional<double> value) {
  const Status status = row.reading.status();
  if (!value) return status == Status::unresolved ? Text("?", Tone::faint) : Text();
  const Tone tone = status == Status::ok ? Tone::plain : Tone::warning;
  const Unit unit = metric_named(row.metric).unit;
  if (unit == Unit::share) return {percent_text(*value), tone};
  if (unit == Unit::bytes) return {count_text(std::round(*value)), tone};
  if (row.method == "stepped") return {count_text(*value), tone};
  return {(row.method == "stepped-partial" ? "~" : "") + figure_text(*value), tone};
}

Text figure_cell(const Measurement& measurement, std::string_view phase, std::string_view metric) {
  const Row* row = measurement.find(phase, metric);
  return row != nullptr ? figure_cell(*row, row->reading.value()) : Text();
}

Text margin_cell(const Measurement& measurement, std::string_view phase, Times times) {
  const Row* row = measurement.find(phase, measurement.value(phase, times.cycles) ? times.cycles : times.ns);
  if (row == nullptr || !row->reading.estimate()) return {};
  const auto [value, low, high] = *row->reading.estimate();
  const std::string margin = low && high && value > 0 ? percent_text((*high - *low) / 2 / value) : "";
  return row->reading.status() == Status::ok ? Text(margin, Tone::faint) : Text("!" + margin, Tone::warning);
}

Text ratio_cell(const Measurement& base, const Measurement& other, std::string_view phase, Times times) {
  const bool in_cycles = base.about().cpu_model == other.about().cpu_model &&
                         base.value(phase, times.cycles) && other.value(phase, times.cycles);
  const std::string_view metric = in_cycles ? times.cycles : times.ns;
  const auto from = base.value(phase, metric);
  const auto to = other.value(phase, metric);
  if (&base == &other || !from || !to || *from <= 0 || base.per() != other.per() ||
      meaning_of(base, metric) != meaning_of(other, metric)) {
    return {};
  }
  const std::string ratio = fmt::format("{:.{}f}×", *to / *from, *to / *from < 9.995 ? 2 : 1);
  const auto is_ok = [&](const Measurement& one) {
    return one.find(phase, metric)->reading.status() == Status::ok;
  };
  return is_ok(base) && is_ok(other) ? Text(ratio) : Text("!" + ratio, Tone::warning);
}

Text total_cell(const Measurement& measurement) {
  return measurement.failure() != nullptr ? Text("none", Tone::warning)
                                          : figure_cell(measurement, total, metrics::ns.name);
}

bool is_disturbed(const Measurement& measurement) {
  return margin_cell(measurement, total, in_the_loop).tone == Tone::warning;
}

std::optional<double> share_of(const Measurement& measurement, std::string_view phase,
                               std::string_view metric) {
  const auto part = measurement.value(phase, metric);
  const auto whole = measurement.value(total, metric);
  return part && whole > 0.0 && phase_rank(phase) < kTotal ? std::optional(*part / *whole) : std::nullopt;
}

Text percent_cell(std::optional<double> share) {
  if (!share) return {};
  return *share < 0.005 ? "<1" : fmt::format("{:.0f}", 100 * *share);
}

std::vector<std::string_view> phases_of(Measurements measurements) {
  auto phases = names_in(measurements, &Row::phase, [](const Row& row) { return row.reading.value() > 0.0; });
  std::stable_sort(phases.begin(), phases.end(),
                   [](std::string_view a, std::string_view b) { return phase_rank(a) < phase_rank(b); });
  return phases;
}

std::vector<Metric> metrics_of(Measurements measurements, Topic topic) {
  std::vector<Metric> found;
  for (const std::string_view name : names_in(
           measurements, &Row::metric, [](const Row& row) { return row.reading.estimate().has_value(); })) {
    if (const Metric metric = metric_named(name); metric.topic == topic) found.push_back(metric);
  }
  const auto rank = [](const Metric& metric) {
    return std::find(metrics::all.begin(), metrics::all.end(), metric);
  };
  std::stable_sort(found.begin(), found.end(),
                   [&](const Metric& a, const Metric& b) { return rank(a) < rank(b); });
  return found;
}

Grid totals_grid(Measurements measurements, const std::vector<std::string>& names,
                 const std::vector<Metric>& shown) {
  Grid grid{{{"", Column::words}}, {}};
  for (const Metric& metric : shown) grid.columns.emplace_back(std::string(metric.name));
  for (std::size_t index = 0; index < measurements.size(); ++index) {
    std::vector<Text> row{names[index]};
    for (const Metric& metric : shown) {
      row.push_back(figure_cell(measurements[index], total, metric.name));
      if (row.back().tone == Tone::warning) row.back().text.insert(0, "!");
    }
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
