// The rows and the stacks of CPU time.
#pragma once

#include "probes/profile/estimate/costs.hpp"

namespace profile {

// `waiting` is the run queue's, by which the runtime's own record of waits is checked.
void add_cost_rows(results::Profile& profile, const Observations& seen, const Costs& costs,
                   const results::Reading& waiting);

void add_cost_stacks(results::Profile& profile, const Observations& seen, const Costs& costs,
                     const Sites& sites);

// The largest first.
template <typename Name, typename Value, typename Size>
std::vector<std::pair<Name, Value>> ranked(const std::map<Name, Value>& parts, Size size_of) {
  std::vector<std::pair<Name, Value>> list(parts.begin(), parts.end());
  std::ranges::stable_sort(list, std::greater(), [&](const auto& one) { return size_of(one.second); });
  return list;
}

}  // namespace profile
