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

// `status_change_seconds` bounds the CPU time of the runtime's other work that changes a goroutine's status.
SwitchFigures switch_figures(const Counts& counts, int release, double status_change_seconds);

}  // namespace profile
