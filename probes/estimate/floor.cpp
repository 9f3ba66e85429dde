#include "probes/estimate/floor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "probes/estimate/policy.hpp"

namespace probes {
namespace {

constexpr double kBinsPerUnit = 1000;

}  // namespace

std::optional<double> highest_quiet_floor(const instruments::CoreId& core) {
  for (const policy::KnownFloor& known : policy::kKnownFloors) {
    if (known.vendor == core.vendor && known.family == core.family && known.first_model <= core.model &&
        core.model <= known.last_model && (core.has_avx2 != 0 || !known.needs_avx2)) {
      return policy::kFloorHeadroom * known.cycles_a_nop;
    }
  }
  return std::nullopt;
}

void QuietFloor::add(std::span<const double> checks) {
  for (const double check : checks) {
    if (std::isfinite(check) && check > 0 && check <= highest_.value_or(check)) {
      ++counts_[std::lround(kBinsPerUnit * std::log(check))];
    }
  }
}

std::optional<double> QuietFloor::level() const {
  const long width = std::lround(kBinsPerUnit * policy::kQuietMargin);
  const long reach = std::lround(kBinsPerUnit * policy::kFloorReach);
  const auto count_between = [&](long low, long high) {
    return std::accumulate(counts_.lower_bound(low), counts_.upper_bound(high), std::size_t{0},
                           [](std::size_t sum, const auto& bin) { return sum + bin.second; });
  };
  const auto lowest = std::ranges::find_if(counts_, [&](const auto& bin) {
    return count_between(bin.first - width, bin.first) >= policy::kFewestSamples;
  });
  if (lowest == counts_.end()) return std::nullopt;

  const auto density = [&](long level) { return count_between(level - width / 2, level + width / 2); };
  long densest = lowest->first;
  for (long level = densest; level <= lowest->first + reach; ++level) {
    if (density(level) > density(densest)) densest = level;
  }
  long middle = densest - width;
  while (2 * count_between(densest - width, middle) < count_between(densest - width, densest + width))
    ++middle;
  return std::exp(middle / kBinsPerUnit);
}

}  // namespace probes
