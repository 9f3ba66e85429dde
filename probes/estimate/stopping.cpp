#include "probes/estimate/stopping.hpp"

#include <algorithm>
#include <cmath>

namespace probes {

Turn next_turn(const Budget& budget, const Spent& spent, bool has_stamps,
               const std::function<Standing()>& standing) {
  if (spent.timed == 0) return Turn::time;
  const bool overdue =
      spent.time + spent.time / (spent.timed + spent.watches + spent.stamped) > budget.max_time;
  // The first watch lies in the middle, between two halves of the short workers.
  if (spent.watches == 0 && (overdue || spent.time >= budget.least_time() * (1 - policy::kWatchShare) / 2)) {
    return Turn::watch;
  }
  if (overdue && spent.time >= policy::kLongestOverrun) return Turn::stop;
  if (spent.timed < policy::kFewestTimed) return Turn::time;
  if (has_stamps && spent.stamped < policy::kFewestStamped) return Turn::stamp;
  if (overdue) return Turn::stop;

  const Turn in_rotation =
      has_stamps && spent.stamped * policy::kTimedForEachStamped < spent.timed ? Turn::stamp : Turn::time;
  if (spent.time < budget.least_time()) return in_rotation;

  const auto [total, enough_stamped] = standing();
  if (!total.enough_workers) return in_rotation;
  if (!total.enough_watched) return Turn::watch;
  if (!enough_stamped) return Turn::stamp;
  const double extension = 1.0 * spent.time / budget.least_time();
  const bool in_reach =
      total.margin() * std::sqrt(extension / policy::kMostExtension) <= budget.effort.widest_interval;
  if (total.margin() <= budget.effort.widest_interval ||
      extension >= (in_reach ? policy::kMostExtension : policy::kExtensionOutOfReach)) {
    return Turn::stop;
  }
  return total.slow_paths_margin > total.usual_margin ? Turn::watch : Turn::time;
}

std::chrono::nanoseconds watch_length(const Budget& budget, const Spent& spent) {
  const auto share = std::max(budget.least_time(), spent.time) * policy::kWatchShare;
  const auto left = std::max(budget.max_time - spent.time, std::chrono::nanoseconds(1));
  return std::min(std::chrono::duration_cast<std::chrono::nanoseconds>(share), left);
}

}  // namespace probes
