// The pieces that the views are built from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/model/measurement.hpp"
#include "results/views/document.hpp"

namespace results {

// The figure; "?" if unresolved; otherwise empty when there is none.
Text figure_cell(const Row& row, std::optional<double> value);
Text figure_cell(const Measurement& measurement, std::string_view phase, std::string_view metric);

// One time, in both of its units.
struct Times {
  std::string_view ns;
  std::string_view cycles;
};
inline constexpr Times in_the_loop{metrics::ns.name, metrics::cycles.name};
inline constexpr Times alone{metrics::alone_ns.name, metrics::alone_cycles.name};

// Half the interval of the cycles, or else of the ns, as a share of the figure; after a "!" if disturbed.
Text margin_cell(const Measurement& measurement, std::string_view phase, Times times);

// How many times the base's cycles the other takes; its ns on another CPU model, or where cycles are missing.
// After a "!" if either is disturbed.
Text ratio_cell(const Measurement& base, const Measurement& other, std::string_view phase, Times times);

// The total's ns, or a word where the workload could not be timed.
Text total_cell(const Measurement& measurement);

bool is_disturbed(const Measurement& measurement);

// A phase's part of the total.
std::optional<double> share_of(const Measurement& measurement, std::string_view phase,
                               std::string_view metric);

// In whole percent, with no sign.
Text percent_cell(std::optional<double> share);

// The phases that have a figure above 0, or an unresolved one, in any of the measurements.
std::vector<std::string_view> phases_of(Measurements measurements);

// The metrics of this topic that have a figure, or an unresolved one: the table's in its order, then others.
std::vector<Metric> metrics_of(Measurements measurements, Topic topic);

// The totals of these metrics: a row for each measurement that has any, under its name.
Grid totals_grid(Measurements measurements, const std::vector<std::string>& names,
                 const std::vector<Metric>& shown);

// A side's figure, its ratio to the base's, the ratio's margin and the verdict; and the columns for these.
struct Contrast;
std::vector<Text> contrast_cells(const Contrast& contrast);
void add_contrast_columns(Grid& grid, const std::string& title, const std::string& group);

void emphasise(std::vector<Text>& row);

}  // namespace results
