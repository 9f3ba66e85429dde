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

// Half the interval of the cycles, or else of the ns, as a share of the figure.
Text margin_cell(const Measurement& measurement, std::string_view phase);

// How many times the base's cycles the other takes; its ns on another CPU model, or where cycles are missing.
Text ratio_cell(const Measurement& base, const Measurement& other, std::string_view phase);

// The total's status, unless it is ok.
Text status_cell(const Measurement& measurement);

// The phases that have a figure, or an unresolved one, in any of the measurements.
std::vector<std::string_view> phases_of(Measurements measurements);

// False for a phase whose every figure is 0, as lr_save is where there is no link register.
bool is_present(Measurements measurements, std::string_view phase);

// The metrics with a figure that the views have no fixed column for: counters, memory and so on.
std::vector<std::string_view> other_metrics_of(Measurements measurements);

// The totals of those metrics: a row for each measurement, under its name.
Grid other_totals(Measurements measurements, const std::vector<std::string>& names, bool with_counters);

void emphasise(std::vector<Text>& row);

}  // namespace results
