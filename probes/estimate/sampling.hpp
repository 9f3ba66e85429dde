// Each phase's share of the total, from where a timer's signals found the probe-free path.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "probes/estimate/series.hpp"
#include "probes/estimate/shape.hpp"

namespace probes {

struct SampledWorker {
  struct Sample {
    std::uint64_t batch = 0;  // as Series::Entry::row
    std::uint64_t thread = 0;
    Phase phase = kOutside;  // kIdle if the thread was asleep
  };

  Series series;
  std::vector<Sample> samples = {};
  std::string problem = {};  // why there are none
};

// For each phase, one share for each worker with enough samples. A worker's shares add up to 1.
using Shares = std::array<std::vector<double>, kPartCount>;

Shares shares_of(std::span<const SampledWorker> workers, const Filter& filter, std::uint64_t procs);

// The phase's part of a measured total, with the uncertainty of both. `unplaced` is the share of the total
// that the samples cannot have met, and that may lie in any phase.
Figure part_of(const Figure& total, double unplaced, Phase phase, std::span<const double> shares);

// A row for each phase that the job can have, or that a sample fell in.
Figures share_figures(const Figure& total, double unplaced, std::span<const SampledWorker> workers,
                      const Shape& shape, const Filter& filter);

}  // namespace probes
