// The constants of stepping. They are counts and not times, so that a slow or busy machine gives the same
// figures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace probes::policy {

// Go tracks one in this many of a goroutine's switches, so this many rounds take each through that.
constexpr std::uint64_t kTrackingPeriod = 8;
// Twice the longest cycle that does not grow with the goroutines, which is the 61st tick.
constexpr std::size_t kLeastSteppedSwitches = 128;
// The instructions that a stepper may follow: a few seconds' worth if it stops at each, else a tenth of one.
constexpr std::uint64_t kMostSlowSteps = 1'500'000;
constexpr std::uint64_t kMostFastSteps = 8'000'000;
// A fast stepper believes no period before this, so that it sees a path that one switch in 2,000 takes.
constexpr std::uint64_t kLeastFastSteps = 3'000'000;
// The slow budget would not last for two rounds of more.
constexpr std::uint64_t kMostSteppedGoroutines = 500;
// Enough stretches for an interval, where a path never repeats; and where it has no switch to cut it at.
constexpr std::size_t kSteppedBlocks = 8;
constexpr int kSteppedSegments = 4;

}  // namespace probes::policy
