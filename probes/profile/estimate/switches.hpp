// From the runtime's counters to the number of switches, and the wait in the run queue.
#pragma once

#include <optional>

#include "probes/profile/observations.hpp"
#include "results/model/statistics.hpp"

namespace profile {

struct SwitchFigures {
  double tracked = 0;  // how many switches the runtime recorded
  results::Estimate switches;
  std::optional<results::Estimate> median_wait;  // ns; absent if too few were recorded
  std::optional<results::Estimate> p99_wait;
};

// How many arrivals the sampled time of growing stacks and of the collector could have made.
struct FalseArrivals {
  double likely = 0;
  double most = 0;
};

SwitchFigures switch_figures(const Counts& counts, int release, FalseArrivals room);

}  // namespace profile
