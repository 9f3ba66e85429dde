// Whose timers fire, and how often.
#pragma once

#include "probes/profile/estimate/sites.hpp"
#include "probes/profile/observed/observations.hpp"
#include "results/model/statistics.hpp"

namespace profile {

struct TimerOwner {
  const Site* site;  // the sleeper's line, the callback, or in brackets the timers' number and period
  const Stack* stack;
  results::Estimate rate;  // of firings, in a second
  double idle_rate = 0;    // of those that wake no goroutine
};

// The most frequent first.
std::vector<TimerOwner> timer_owners(const Observations& seen, Sites& sites);

}  // namespace profile
