// Where a figure does not mean what its name alone suggests.
#pragma once

#include <string_view>

#include "results/model/measurement.hpp"

namespace results {

// A release from which on a figure measures something else. Figures from its two sides are never set
// against each other, nor pooled.
struct Change {
  std::string_view release;
  std::string_view scenario;  // empty for all
  std::string_view metric;    // empty for all
  std::string_view what;
};

// The last change to this metric that the run's release has; null if it has the first meaning. Later
// changes have higher addresses.
const Change* meaning_of(const Measurement& measurement, std::string_view metric);

// The later of the two, if they differ.
const Change* change_between(const Change* a, const Change* b);

// A run that does not name its release counts as older than any.
bool is_older(const Run& run, std::string_view release);

// What has to be said wherever this measurement's figures are shown. Mostly empty.
std::string_view caveat_of(const Row& row);

}  // namespace results
