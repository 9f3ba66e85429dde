#include "probes/estimate/stopping.hpp"

#include <algorithm>
#include <cmath>

namespace probes {

Turn next_turn(const Budget& budget, const Spent& spent, bool has_stamps,
               const std::function<Standing()>& standing) {
  if (spent.timed == 0) return Turn::time;
  const bool overdue =
      spent.time + spent.time / (spent.timed + spent.long_timed + spent.stamped) > budget.max_time;
  // The first long worker lies in the middle, between two halves of the short workers.
  if (spent.long_timed == 0 &&
      (overdue || spent.time >= budget.least_time() * (1 - policy::kLongShare) / 2)) {
    return Turn::time_long;
  }
  if (overdue && spent.time >= policy::kLongestOverrun) return Turn::stop;
  if (spent.timed < policy::kFewestWorkers) return Turn::time;
  if (has_stamps && spent.stamped < policy::kFewestWorkers) return Turn::stamp;
  if (overdue) return Turn::stop;

  const Turn in_rotation =
      has_stamps && spent.stamped * policy::kTimedForEachStamped < spent.timed ? Turn::stamp : Turn::time;
  if (spent.time < budget.least_time()) return in_rotation;

  const auto [total, enough_stamped] = standing();
  if (!total.enough_workers) return in_rotation;
  if (!total.enough_long) return Turn::time_long;
  if (!enough_stamped) return Turn::stamp;
  if (total.margin() <= budget.effort.widest_interval ||
      spent.time >= policy::kMostExtension * budget.least_time()) {
    return Turn::stop;
  }
  return total.slow_paths_margin > total.usual_margin ? Turn::time_long : Turn::time;
}

std::chrono::nanoseconds long_length(const Budget& budget, const Spent& spent) {
  const auto share = std::max(budget.least_time(), spent.time) * policy::kLongShare;
  const auto left = std::max(budget.max_time - spent.time, std::chrono::nanoseconds(1));
  return std::min(std::chrono::duration_cast<std::chrono::nanoseconds>(share), left);
}

}  // namespace probes
