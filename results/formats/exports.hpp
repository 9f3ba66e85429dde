// What the benchstat and gbench formats share: one name for each measurement, the same in every run.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/compare/cohort.hpp"

namespace results {

struct Export {
  std::string name;  // scenario/runtime=gmp/goroutines=2/…, in ASCII with no spaces
  Cohort cohort;
};

// A name holds the label, version, architecture or CPU only where it would otherwise stand for two things.
std::vector<Export> exports_of(std::span<const Run> runs);

// Percent-encodes all but letters, digits and . _ + -
std::string name_part(std::string_view text);

// The cohort's figures that have a value, a group for each phase.
std::vector<std::vector<Pooled>> measured_phases(const Cohort& cohort);

}  // namespace results
