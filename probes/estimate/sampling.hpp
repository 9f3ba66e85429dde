// Each phase's share of the total, from where a timer's signals found the probe-free path.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "probes/collect/timing.hpp"
#include "probes/estimate/figure.hpp"
#include "probes/subjects/borders.hpp"

namespace probes {

// For each phase, one share for each worker with enough samples. A worker's shares add up to 1.
using Shares = std::array<std::vector<double>, kPartCount>;

Shares shares_of(std::span<const TimedWorker> workers, const Borders& borders, const Filter& filter,
                 std::uint64_t procs);

// Whether a phase's shares can be told from zero.
bool is_resolved(std::span<const double> shares);

// The phase's part of a measured total, with the uncertainty of both.
Figure part_of(const Figure& total, Phase phase, std::span<const double> shares);

}  // namespace probes
