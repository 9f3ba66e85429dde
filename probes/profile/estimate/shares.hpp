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

// How far the samples may be from the CPU time that the kernel counted, as fractions of that.
struct Bias {
  double missed = 0;  // as threads went to sleep and woke
  double excess = 0;
};

// `exposure` is the most of the missed time that can belong to this part, from 0 to 1.
results::Estimate share_of(const Weight& part, const Weight& whole, Bias bias = {}, double exposure = 1);

}  // namespace profile
