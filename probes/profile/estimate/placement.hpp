// Joins the samples into slices of CPU time, each with its stack and its place in every group.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probes/profile/estimate/attribution.hpp"
#include "probes/profile/observations.hpp"
#include "results/model/stacks.hpp"

namespace profile {

struct Slice {
  std::optional<Work> work;  // absent for all that is not switching
  std::string reason;
  std::string site;
  // The innermost first: the thread's, and then those of the goroutine that it left.
  std::vector<results::Frame> frames;
  Tally time;
  // Where the timer gave the time and stops gave the line: the squares of those stops' weights.
  double stop_squares = 0;
};

struct Placement {
  std::vector<Slice> slices;
  Tally all;
  Tally false_arrivals;  // in arrivals, not seconds: see false_arrival_rate()
};

Placement place(const Observations& seen, const FunctionTable& functions);

}  // namespace profile
