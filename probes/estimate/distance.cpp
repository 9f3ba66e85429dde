#include "probes/estimate/distance.hpp"

#include <algorithm>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {

bool Distance::is_at(std::optional<double> ns) const {
  const auto fits = [ns](std::optional<double> seen) {
    return !ns || !seen || std::max(*ns, *seen) <= policy::kDistanceFactor * std::min(*ns, *seen);
  };
  return fits(before_ns) && fits(after_ns);
}

std::optional<double> usual_distance(std::span<const Distance> distances) {
  std::vector<double> steady;
  std::vector<double> all;
  for (const Distance& one : distances) {
    if (!one.before_ns) continue;
    all.push_back(*one.before_ns);
    if (one.is_at(one.before_ns)) steady.push_back(*one.before_ns);
  }
  std::vector<double>& seen = steady.empty() ? all : steady;
  if (seen.empty()) return std::nullopt;
  // One that was seen, since the mean of the middle two may lie between two distances.
  std::ranges::sort(seen);
  return seen[(seen.size() - 1) / 2];
}

Figure transfer_figure(std::span<const Distance> distances) {
  const std::optional<double> usual = usual_distance(distances);
  std::vector<double> samples;
  for (const Distance& one : distances) {
    if (one.before_ns && one.is_at(usual)) samples.push_back(*one.before_ns);
  }
  return transfer_figure(
      samples.empty() ? Reading::unresolved("the CPUs were busy with other work, or were moved, each time")
                      : Reading::measured(metrics::transfer_ns, estimate_across_workers(samples), samples));
}

Figure transfer_figure(const Reading& reading) {
  Figure figure(kTotal, metrics::transfer_ns, "timed", reading);
  figure.per = "transfer";
  return figure;
}

}  // namespace probes
