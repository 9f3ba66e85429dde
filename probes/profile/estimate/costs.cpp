#include "probes/profile/estimate/costs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "probes/profile/estimate/policy.hpp"
#include "results/model/profile_names.hpp"
#include "results/model/text.hpp"

namespace profile {
namespace {

using results::Reading;

// Four samples' worth may have gone unseen.
FalseArrivals false_arrivals(const Observations& seen, const Sites& sites, const Tally& whole) {
  Tally arrivals;
  for (const auto& [sample, time] : seen.samples) {
    const Work work = work_of(sample, sites);
    if (work.name == activity::stack_growth) arrivals += time.scaled(1 / policy::kShortestGrowthSeconds);
    if (work.name == rest::gc) arrivals += time.scaled(1 / policy::kShortestCollectorTurnSeconds);
  }
  const double sample = seen.cpu_seconds / std::max(1.0, static_cast<double>(whole.count));
  return {arrivals.seconds,
          arrivals.seconds + 2 * std::sqrt(arrivals.squares) + 4 * sample / policy::kShortestGrowthSeconds};
}

// A timer on each CPU finds a program by chance, so only what lies beyond that is a bias.
Bias bias_of(const Observations& seen, const Tally& whole) {
  const double cpu = seen.cpu_seconds + seen.unwatched_seconds;
  if (cpu <= 0) return {};
  const double chance = seen.sampler == Sampler::bpf ? policy::kZ * std::sqrt(whole.squares) : 0;
  return {std::max(0.0, 1 - (whole.seconds + chance) / cpu),
          std::max(0.0, (whole.seconds - chance) / cpu - 1), seen.unseen_seconds / cpu,
          seen.overseen_seconds / cpu};
}

std::optional<Reading> obstacle(const Observations& seen, const Tally& whole) {
  if (seen.sampler == Sampler::memory && !seen.unreadable.empty())
    return Reading::unavailable(seen.unreadable);
  if (seen.cpu_seconds < policy::kLeastCpuSeconds || whole.count < policy::kFewestSamples ||
      whole.squares <= 0) {
    return Reading::unresolved(fmt::format(
        "the program used {} of CPU time, which is too little to sample; run it for longer, or under load",
        results::time_text(1e9 * seen.cpu_seconds)));
  }
  return std::nullopt;
}

}  // namespace

Costs::Costs(const Observations& seen, Sites& sites)
    : owners_(timer_owners(seen, sites)), whole_(seen.samples.sum()) {
  if (seen.counts.waits.size() == go::release(seen.minor).waits.buckets)
    switches_ = switch_figures(seen.counts, seen.minor, false_arrivals(seen, sites, whole_));
  slices_ = slices_of(seen, sites, owners_, switches_ ? std::max(0.0, switches_->switches.value) : HUGE_VAL);
  bias_ = bias_of(seen, whole_);
  why_no_shares_ = obstacle(seen, whole_);
  switching_ = parts_by([](const Slice&, const Work& work) { return work.phase ? "all" : ""; })["all"];
}

std::map<std::string_view, Part> Costs::parts_by(const Namer& name_of) const {
  std::map<std::string_view, Part> parts;
  for (const Slice& slice : slices_) {
    const std::string_view name = name_of(slice, slice.work);
    parts[name].time += slice.time;
    if (const std::string_view other = slice.perhaps ? name_of(slice, *slice.perhaps) : name; other != name) {
      parts[name].perhaps_less += slice.time.seconds;
      parts[other].perhaps_more += slice.time.seconds;
    }
  }
  parts.erase("");
  return parts;
}

results::Estimate Costs::share_of_line(Part part) const {
  part.exposure = switching_.time.squares > 0 ? *share_of({part.time}, switching_.time).high : 1;
  return share_of(part, whole_, bias_);
}

}  // namespace profile
