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

#include "probes/profile/binary/layout.hpp"

namespace profile {
namespace {

constexpr double kTrackingPeriod = 8;
constexpr int kFirstWithoutSystemCalls = 26;
constexpr double kZ = 1.96;

// Buckets are of equal width up to 2^linear_bits ns, and then 2^sub_bits of them share each doubling.
double bucket_start(std::size_t bucket, int release) {
  const int sub_bits = release < kFirstWithCoarseBuckets ? 4 : 2;
  const int linear_bits = release < kFirstWithCoarseBuckets ? 4 : 8;
  const int doubling = static_cast<int>(bucket >> sub_bits);
  const double within = std::ldexp(static_cast<double>(bucket % (1U << sub_bits)), -sub_bits);
  return doubling == 0 ? std::ldexp(within, linear_bits) : std::ldexp(1 + within, linear_bits + doubling - 1);
}

// The interval runs from the start of the lowest bucket that the rank may be in to the end of the highest.
std::optional<results::Estimate> percentile(const std::vector<double>& waits, double share, int release) {
  const double count = std::accumulate(waits.begin(), waits.end(), 0.0);
  const double margin = kZ * std::sqrt(count * share * (1 - share));
  if (count * (1 - share) < 10) return std::nullopt;
  const auto place_of = [&](double rank) {
    std::size_t bucket = 0;
    for (; bucket + 1 < waits.size() && rank > waits[bucket]; ++bucket) rank -= waits[bucket];
    return std::pair(bucket, rank / waits[bucket]);
  };
  const auto [bucket, within] = place_of(count * share);
  return results::Estimate{
      std::lerp(bucket_start(bucket, release), bucket_start(bucket + 1, release), within),
      bucket_start(place_of(count * share - margin).first, release),
      bucket_start(place_of(count * share + margin).first + 1, release)};
}

}  // namespace

SwitchFigures switch_figures(const Counts& counts, int release, FalseArrivals room) {
  std::vector<double> waits(counts.waits.begin(), counts.waits.end());
  const double arrivals = kTrackingPeriod * std::accumulate(waits.begin(), waits.end(), 0.0);
  const double shortest = kTrackingPeriod * waits.front();
  const auto created = static_cast<double>(counts.created);
  const double reused = std::max(0.0, created - static_cast<double>(counts.allocated));
  const double calls = release < kFirstWithoutSystemCalls ? static_cast<double>(counts.system_calls) : 0;

  // The rest of the first bucket. A loop whose departures divide eight is tracked at the same one each time,
  // so its calls show up to eight times over, and only what lies beyond that is surely something else.
  const double rest = std::max(0.0, shortest - calls);
  const double beyond_calls = std::max(0.0, shortest - kTrackingPeriod * calls);
  // In Go 1.19 the bucket has only waits of 0. Later it reaches to 64 ns and may hold real switches, which it
  // is taken to as far as the samples leave no room for anything else.
  const bool only_zeros = release < kFirstWithCoarseBuckets;
  const double least_others = only_zeros ? beyond_calls : 0;
  const double others = std::clamp(room.likely, least_others, rest);
  const double most_others = std::clamp(room.most, least_others, rest);

  const double switches = arrivals - calls - others - reused * (1 - 1 / kTrackingPeriod);
  // Where a goroutine's count starts is chance, which matters at most once for each arrival.
  const double noise = kZ * std::sqrt((kTrackingPeriod - 1) * arrivals);
  // A P also counts a call when it is taken from a thread that is in one, so it may count too many.
  const double overcounted = std::max(0.0, calls - shortest);

  std::vector<double> most_waits = waits;
  waits.front() = std::max(0.0, beyond_calls - others) / kTrackingPeriod;
  most_waits.front() = only_zeros ? 0 : (rest - others) / kTrackingPeriod;
  const auto wait_at = [&](double share) {
    std::optional<results::Estimate> wait = percentile(waits, share, release);
    if (wait) wait->low = std::min(wait->low, percentile(most_waits, share, release).value_or(*wait).low);
    return wait;
  };
  return {(arrivals - shortest + rest - others) / kTrackingPeriod,
          {switches, std::max(0.0, switches + others - most_others - noise),
           switches + others - least_others + overcounted + noise},
          wait_at(0.5),
          wait_at(0.99)};
}

}  // namespace profile
