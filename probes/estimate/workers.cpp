#include "probes/estimate/workers.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "probes/estimate/policy.hpp"

namespace probes {
namespace {

template <typename GroupOf>
double margin_across_groups(std::span<const double> samples, GroupOf group_of) {
  std::map<std::size_t, std::vector<double>> groups;
  for (std::size_t index = 0; index < samples.size(); ++index)
    groups[group_of(index)].push_back(samples[index]);
  std::vector<double> centres;
  centres.reserve(groups.size());
  for (const auto& [key, members] : groups) centres.push_back(results::trimmed_mean(members, policy::kTrim));
  return margin_of(results::trimmed_estimate(centres, policy::kTrim));
}

}  // namespace

double margin_of(const results::Estimate& estimate) {
  return estimate.high.value_or(estimate.value) - estimate.value;
}

results::Estimate estimate_across_workers(std::span<const double> samples,
                                          std::span<const std::size_t> link_orders) {
  const results::Estimate all = results::trimmed_estimate(samples, policy::kTrim);
  if (!all.high) return all;
  double margin = margin_of(all);
  if (samples.size() >= 2 * policy::kDriftParts) {
    const auto part = [&](std::size_t index) { return index * policy::kDriftParts / samples.size(); };
    margin = std::max(margin, margin_across_groups(samples, part));
  }
  if (!link_orders.empty()) {
    margin = std::max(margin,
                      margin_across_groups(samples, [&](std::size_t index) { return link_orders[index]; }));
  }
  return {all.value, all.value - margin, all.value + margin};
}

bool has_enough(std::size_t quiet_workers, std::size_t workers) {
  return quiet_workers >= std::clamp<std::size_t>(workers / 2, 2, policy::kAmpleWorkers);
}

}  // namespace probes
