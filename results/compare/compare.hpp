// Lines the measurements of several sides up, and judges them. docs/compare.md has the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/model/comparison.hpp"

namespace results {

std::vector<Side> sides_by_label(std::span<const Run> runs);

// An empty `metric` leaves the choice to each match. These two throw std::invalid_argument where there is
// nothing to compare or to gate on.
Comparison compare(std::vector<Side> sides, std::string_view metric = {}, Against against = Against::first);
Gate gate_of(const Comparison& comparison, double limit);

// How much higher the entry's quiet floor is than its base's, where that is enough to bend the total.
std::optional<double> floor_gap(const Match& match, const Entry& entry, const Contrast& total);

// Whether the CPUs of one machine model were farther apart for one side's time than for the other's.
bool distances_differ(const Match& match, const Entry& entry);

// A row that both figures rest on, as when one file is given for both sides; null if there is none.
const Row* shared_row(const Contrast& contrast);

// What differs between the sides and bears on their figures, a sentence each.
std::vector<std::string> differences_of(const Comparison& comparison);

}  // namespace results
