#include "probes/estimate/periods.hpp"

#include <algorithm>

namespace probes {
namespace {

Counts& add(Counts& sum, const Counts& other, int sign) {
  for (int phase = 0; phase < kPartCount; ++phase) {
    sum.instructions[phase] += sign * other.instructions[phase];
    sum.locked[phase] += sign * other.locked[phase];
  }
  sum.lr_moves += sign * other.lr_moves;
  sum.switches += sign * other.switches;
  return sum;
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) { return add(*this, other, 1); }
Counts& Counts::operator-=(const Counts& other) { return add(*this, other, -1); }

Counts sum_of(std::span<const Counts> stretches) {
  Counts sum;
  for (const Counts& stretch : stretches) {
    sum += stretch;
  }
  return sum;
}

std::optional<std::size_t> period_of(std::span<const Counts> switches, std::size_t least_length) {
  constexpr std::size_t kOverlap = 128;
  for (std::size_t period = 1;; ++period) {
    const std::size_t length = std::max(least_length, period + kOverlap);
    if (length > switches.size()) {
      return std::nullopt;
    }
    const auto end = switches.last(length);
    if (std::equal(end.begin() + period, end.end(), end.begin())) {
      return period;
    }
  }
}

}  // namespace probes
