// Mean counts over whole scheduler periods. Paths alternate (the 1-in-8 tracking, the 61st tick, queue
// refills), so the mean over any other window depends on where the window begins.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "probes/subjects/borders.hpp"

namespace probes {

// What was executed in a stretch of the stream.
struct Counts {
  std::array<std::int64_t, kPartCount> instructions{};
  std::array<std::int64_t, kPartCount> locked{};
  std::int64_t lr_moves = 0;
  std::int64_t switches = 0;

  bool operator==(const Counts&) const = default;
  Counts& operator+=(const Counts& other);
  Counts& operator-=(const Counts& other);
};

Counts sum_of(std::span<const Counts> stretches);

// The shortest period with which the end of the series repeats, for at least `least_length` entries and at
// least 128 more than the period. That is twice the longest cycle that does not grow with the goroutines.
std::optional<std::size_t> period_of(std::span<const Counts> switches, std::size_t least_length);

}  // namespace probes
