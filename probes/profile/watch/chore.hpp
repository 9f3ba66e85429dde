// Work that is repeated as often as a small share of a CPU allows.
#pragma once

#include <algorithm>

#include "probes/profile/watch/proc.hpp"

namespace profile {

class Chore {
 public:
  Chore(double shortest_pause, double cpu_share) : shortest_pause_(shortest_pause), cpu_share_(cpu_share) {}

  template <typename Work>
  void do_if_due(double time, Work work) {
    if (time < due_) return;
    const double before = own_cpu_seconds();
    work();
    const double cost = own_cpu_seconds() - before;
    // One dear turn, such as the first, does not hold up the next for long.
    due_ = time + std::max(shortest_pause_, std::min(cost, last_cost_) / cpu_share_);
    last_cost_ = cost;
  }

 private:
  double shortest_pause_;
  double cpu_share_;
  double due_ = 0;
  double last_cost_ = 0;
};

}  // namespace profile
