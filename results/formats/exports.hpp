// What the benchstat and gbench formats share: one name for each measurement, the same in every run.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/model/cohort.hpp"

namespace results {

struct Export {
  std::string name;  // scenario/runtime=gmp/goroutines=2/…, in ASCII with no spaces
  Cohort cohort;
};

// A name holds the label, version, architecture or CPU only where it would otherwise stand for two things.
std::vector<Export> exports_of(std::span<const Run> runs);

// Percent-encodes all but letters, digits and . _ + -
std::string name_part(std::string_view text);

// The lines that tell benchstat the machine.
std::string benchstat_head(std::string_view arch, std::string_view cpu_model);

// The tools that read these formats show no status, so they get only the figures that are `ok`.
struct Exported {
  std::vector<std::vector<Pooled>> phases;  // a group for each phase
  std::string_view disturbed;               // the reason, if figures were left out as disturbed
};
Exported exported_figures(const Cohort& cohort);

}  // namespace results
