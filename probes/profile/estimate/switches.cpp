// A goroutine is tracked through one in eight of its departures from "running", and on its return the time
// that it was runnable goes into a histogram. Not all of these are switches:
//
// - Before Go 1.26 a system call is one, with a wait of 0. Each P counts its calls.
// - So are a stack's growth and some of the collector's work, which nothing counts.
// - An exit is a departure too, and the flag that it sets stays on the record for the next goroutine.
#include "probes/profile/estimate/switches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "probes/go/releases.hpp"
#include "probes/profile/estimate/policy.hpp"

namespace profile {
namespace {

using go::kTrackingPeriod;
using policy::kZ;

// The interval runs from the start of the lowest bucket that the rank may be in to the end of the highest.
std::optional<results::Estimate> percentile(const std::vector<double>& waits, double share,
                                            const go::Histogram& histogram) {
  const double count = std::accumulate(waits.begin(), waits.end(), 0.0);
  const double margin = kZ * std::sqrt(count * share * (1 - share));
  if (count * (1 - share) < policy::kFewestInTail) return std::nullopt;
  const auto place_of = [&](double rank) {
    std::size_t bucket = 0;
    for (; bucket + 1 < waits.size() && rank > waits[bucket]; ++bucket) rank -= waits[bucket];
    return std::pair(bucket, rank / waits[bucket]);
  };
  const auto [bucket, within] = place_of(count * share);
  return results::Estimate{std::lerp(histogram.start_ns(bucket), histogram.start_ns(bucket + 1), within),
                           histogram.start_ns(place_of(count * share - margin).first),
                           histogram.start_ns(place_of(count * share + margin).first + 1)};
}

}  // namespace

SwitchFigures switch_figures(const Counts& counts, int minor, FalseArrivals room) {
  const go::Release& release = go::release(minor);
  std::vector<double> waits(counts.waits.begin(), counts.waits.end());
  const double arrivals = kTrackingPeriod * std::accumulate(waits.begin(), waits.end(), 0.0);
  const double shortest = kTrackingPeriod * waits.front();
  const auto created = static_cast<double>(counts.created);
  const double reused = std::max(0.0, created - static_cast<double>(counts.allocated));
  const double calls = release.records_system_calls ? static_cast<double>(counts.system_calls) : 0;

  // The rest of the first bucket. A loop whose departures divide eight is tracked at the same one each time,
  // so its calls show up to eight times over, and only what lies beyond that is surely something else.
  const double rest = std::max(0.0, shortest - calls);
  const double beyond_calls = std::max(0.0, shortest - kTrackingPeriod * calls);
  // In Go 1.19 the bucket has only waits of 0. Later it reaches to 64 ns and may hold real switches, which it
  // is taken to as far as the samples leave no room for anything else.
  const bool only_zeros = release.waits.first_holds_only_zeros();
  const double least_others = only_zeros ? beyond_calls : 0;
  const double others = std::clamp(room.likely, least_others, rest);
  const double most_others = std::clamp(room.most, least_others, rest);

  const double switches = arrivals - calls - others - reused * (1 - 1 / kTrackingPeriod);
  // Where a goroutine's count starts is chance, which matters at most once for each arrival.
  const double noise = kZ * std::sqrt((kTrackingPeriod - 1) * arrivals);
  // A P also counts a call when it is taken from a thread that is in one, so it may count too many.
  const double overcounted = std::max(0.0, calls - shortest);

  // Whether a release that gmpbench does not know records system calls cannot be told from its binary.
  const double perhaps_calls =
      minor > go::kNewest ? std::min(rest, static_cast<double>(counts.system_calls)) : 0;

  double least_waiting = 0;
  double most_waiting = 0;
  for (std::size_t bucket = 0; bucket < waits.size(); ++bucket) {
    const double margin = kZ * std::sqrt(waits[bucket]);
    least_waiting +=
        1e-9 * kTrackingPeriod * std::max(0.0, waits[bucket] - margin) * release.waits.start_ns(bucket);
    most_waiting += 1e-9 * kTrackingPeriod * (waits[bucket] + margin) * release.waits.start_ns(bucket + 1);
  }

  std::vector<double> most_waits = waits;
  waits.front() = std::max(0.0, beyond_calls - others) / kTrackingPeriod;
  most_waits.front() = only_zeros ? 0 : (rest - others) / kTrackingPeriod;
  const auto wait_at = [&](double share) {
    std::optional<results::Estimate> wait = percentile(waits, share, release.waits);
    if (wait)
      wait->low = std::min(wait->low, percentile(most_waits, share, release.waits).value_or(*wait).low);
    return wait;
  };
  return {(arrivals - shortest + rest - others) / kTrackingPeriod,
          {switches, std::max(0.0, switches + others - most_others - perhaps_calls - noise),
           switches + others - least_others + overcounted + noise},
          wait_at(0.5),
          wait_at(0.99),
          least_waiting,
          most_waiting};
}

}  // namespace profile
