#include "probes/estimate/lr_save.hpp"

#include <algorithm>
#include <functional>

namespace probes {

Reading lr_save_reading(const Metric& metric, std::span<const double> with, std::span<const double> without) {
  std::vector<double> differences(with.size());
  std::ranges::transform(with, without, differences.begin(), std::minus());
  const results::Estimate estimate = results::mean_estimate(differences);
  const auto [fastest, slowest] = std::ranges::minmax(with);
  if (!(estimate.low > 0 && estimate.value > slowest - fastest)) {
    return Reading::unresolved(
        "leaving the instructions out changes the time no more than moving the same code does");
  }
  return Reading::measured(metric, estimate, differences);
}

Reading lr_save_reading(const Metric& metric, std::span<const LrLayout> layouts,
                        const Conditions& conditions) {
  std::vector<double> with;
  std::vector<double> without;
  const auto add = [&](std::vector<double>& medians, std::span<const TimedWorker> workers) {
    std::vector<double> costs;
    for (const TimedWorker& worker : workers) {
      if (const auto cost = conditions.usual_cost(worker.series, metric.unit)) costs.push_back(*cost);
    }
    if (costs.size() >= 2) medians.push_back(results::median(costs));
    return costs.size() >= 2;
  };
  for (const LrLayout& layout : layouts) {
    if (!add(with, layout.with) || !add(without, layout.without)) {
      return Reading::unresolved("too few batches ran on a quiet core");
    }
  }
  return lr_save_reading(metric, with, without);
}

}  // namespace probes
