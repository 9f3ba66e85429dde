// A performance counter's figure, from one count for each worker.
#pragma once

#include <algorithm>

#include "probes/estimate/figure.hpp"

namespace probes {

// A count that is a difference can come out at or below zero. It is then `unresolved`, for this reason.
inline Reading count_reading(std::vector<double> samples, std::string_view if_lost) {
  const results::Estimate estimate = results::mean_estimate(samples);
  if (estimate.low <= 0.0 && std::ranges::any_of(samples, [](double sample) { return sample != 0; })) {
    return Reading::unresolved(if_lost);
  }
  return Reading::measured(Metric{}, estimate, std::move(samples));
}

}  // namespace probes
