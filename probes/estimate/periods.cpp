#include "probes/estimate/periods.hpp"

#include <algorithm>

namespace probes {

std::optional<std::size_t> period_of(std::span<const std::uint32_t> paths, std::size_t least_length) {
  for (std::size_t period = 1; std::max(least_length, 2 * period) <= paths.size(); ++period) {
    const auto end = paths.last(std::max(least_length, 2 * period));
    if (std::equal(end.begin() + period, end.end(), end.begin())) {
      return period;
    }
  }
  return std::nullopt;
}

}  // namespace probes
