// What one more goroutine adds to the resident memory: the slope between two sizes, so that all else cancels.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "probes/estimate/figure.hpp"

namespace probes {

// Counts of goroutines.
struct Weighing {
  std::uint64_t fewer = 0;
  std::uint64_t more = 0;
};

// The larger size is the job's own if that is large enough. `bytes_each` is a rough guess.
std::optional<Weighing> weighing_for(std::uint64_t goroutines, std::uint64_t least, std::uint64_t bytes_each);

// From the bytes that workers of the two sizes held.
Figure resident_figure(const Weighing& sizes, std::span<const double> fewer, std::span<const double> more);

}  // namespace probes
