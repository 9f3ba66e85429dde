// A share of sampled time, with an interval that covers both chance and the time that no sample saw.
#pragma once

#include "results/model/statistics.hpp"

namespace profile {

// Sums over slices.
struct Weight {
  double seconds = 0;
  double squares = 0;
  // Of those whose line came from stops and whose time from the timer.
  double divided_seconds = 0;
  double stop_squares = 0;
};

// `mismatch` is the sampled time less the CPU time that the kernel counted, over the larger of the two.
results::Estimate share_of(const Weight& part, const Weight& whole, double mismatch);

}  // namespace profile
