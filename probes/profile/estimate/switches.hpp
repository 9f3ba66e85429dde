// From the runtime's counters to the number of switches, and the wait in the run queue.
#pragma once

#include <optional>

#include "probes/profile/observed/observations.hpp"
#include "results/model/statistics.hpp"

namespace profile {

struct SwitchFigures {
  double tracked = 0;  // how many switches the runtime recorded
  results::Estimate switches;
  std::optional<results::Estimate> median_wait;  // ns; absent if too few were recorded
  std::optional<results::Estimate> p99_wait;
  // The seconds that all goroutines waited, if the waits that were recorded are like the others.
  double least_waiting = 0, most_waiting = 0;
};

// How many arrivals the sampled time of growing stacks and of the collector could have made.
struct FalseArrivals {
  double likely = 0;
  double most = 0;
};

// `counts.waits` must have the release's number of buckets.
SwitchFigures switch_figures(const Counts& counts, int minor, FalseArrivals room);

}  // namespace profile
