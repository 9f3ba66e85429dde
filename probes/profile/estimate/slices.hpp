// Divides the samples into slices of CPU time, each with its place in every group of rows.
#pragma once

#include "probes/profile/estimate/timers.hpp"
#include "probes/profile/estimate/work.hpp"

namespace profile {

struct Slice {
  const Sample* sample;
  Work work;
  std::optional<Work> perhaps;  // what it is instead, if the latest calls had not returned
  Tally time;
  std::string_view reason;
  const Site* site;
  Frames above;  // the stack of the goroutine or the timer that the thread worked for, if not its own

  // The stack that has the site.
  [[nodiscard]] Frames stack() const { return work.follows_stop ? above : Frames(sample->thread); }
};

// `switches` is their number, as far as it is known.
std::vector<Slice> slices_of(const Observations& seen, Sites& sites, const std::vector<TimerOwner>& owners,
                             double switches);

}  // namespace profile
