#include "probes/estimate/latency.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "probes/estimate/policy.hpp"

namespace probes {
namespace {

using results::Estimate;
using results::Reading;

constexpr std::array kPlottedShares{0.001, 0.01, 0.02, 0.05, 0.1,  0.2,   0.3,   0.4,   0.5,    0.6,   0.7,
                                    0.8,   0.9,  0.95, 0.98, 0.99, 0.995, 0.998, 0.999, 0.9995, 0.9999};

// The least value that at least this share of them do not exceed.
double at_share(const std::vector<double>& sorted, double share) {
  const double rank = std::ceil(share * static_cast<double>(sorted.size()) - 1e-9);
  return sorted[static_cast<std::size_t>(std::clamp(rank, 1.0, static_cast<double>(sorted.size()))) - 1];
}

void add_omitted_events(std::vector<double>& sorted, double pause_ns) {
  const double usual = at_share(sorted, 0.5);
  const double cycle = std::max(1.0, pause_ns + usual);
  const std::size_t measured = sorted.size();
  for (std::size_t index = 0; index < measured; ++index) {
    for (int later = 1; sorted[index] - later * cycle >= usual; ++later) {
      sorted.push_back(sorted[index] - later * cycle);
    }
  }
  std::ranges::sort(sorted);
}

// The standard error of the share of all events that are at most `ns`, with processes as the units drawn.
double error_of_share(const std::vector<std::vector<double>>& processes, const std::vector<double>& all,
                      double ns) {
  const auto count_in = [ns](const std::vector<double>& sorted) {
    return static_cast<double>(std::ranges::upper_bound(sorted, ns) - sorted.begin());
  };
  const auto events = static_cast<double>(all.size());
  const double share = count_in(all) / events;
  double squares = 0;
  for (const std::vector<double>& process : processes) {
    squares += std::pow(count_in(process) - share * static_cast<double>(process.size()), 2);
  }
  const auto count = static_cast<double>(processes.size());
  return std::sqrt(squares * count / (count - 1)) / events;
}

}  // namespace

Latencies::Latencies(std::span<const std::vector<std::uint64_t>> processes, std::optional<double> pause_ns) {
  for (const std::vector<std::uint64_t>& process : processes) {
    if (process.empty()) continue;
    measured_ += process.size();
    std::vector<double>& sorted = processes_.emplace_back(process.begin(), process.end());
    std::ranges::sort(sorted);
    if (pause_ns) add_omitted_events(sorted, *pause_ns);
    all_.insert(all_.end(), sorted.begin(), sorted.end());
  }
  std::ranges::sort(all_);
}

std::uint64_t Latencies::events_needed_for(double share) {
  return std::llround(policy::kEventsBeyond / (1 - share));
}

// Woodruff's interval: one for the share of events below the value, read back through their distribution.
Reading Latencies::percentile(const results::Metric& metric, double share) const {
  if (const std::uint64_t needed = events_needed_for(share); measured_ < needed) {
    return Reading::unresolved(fmt::format("it takes {} events to tell this percentile", needed));
  }
  Estimate estimate{at_share(all_, share), {}, {}};
  if (processes_.size() > 1) {
    const double by_chance = std::sqrt(share * (1 - share) / static_cast<double>(measured_));
    const double margin =
        results::critical_t(static_cast<double>(processes_.size() - 1)) *
        std::max({by_chance, error_of_share(processes_, all_, estimate.value),
                  error_of_share(processes_, all_, estimate.value - 0.5)});  // either side of a tie
    estimate.low = at_share(all_, share - margin);
    estimate.high = at_share(all_, share + margin);
  }
  std::vector<double> samples;
  for (const std::vector<double>& process : processes_) samples.push_back(at_share(process, share));
  return Reading::measured(metric, estimate, samples);
}

Reading Latencies::mean() const {
  if (processes_.empty()) return Reading::unresolved("no event ended while it was observed");
  std::vector<double> means;
  for (const std::vector<double>& process : processes_) means.push_back(results::mean(process));
  Estimate estimate = results::mean_estimate(means);
  if (estimate.high &&
      estimate.value > 0) {  // stalls skew the means, so the interval is that of the logarithm
    const double factor = std::exp(*estimate.high / estimate.value - 1);
    estimate = {estimate.value, estimate.value / factor, estimate.value * factor};
  }
  return Reading::measured(results::metrics::ns, estimate, means);
}

std::vector<results::Percentile> Latencies::distribution() const {
  std::vector<results::Percentile> points;
  for (const double share : kPlottedShares) {
    if (measured_ >= events_needed_for(std::max(share, 1 - share)))
      points.push_back({share, at_share(all_, share)});
  }
  if (!points.empty()) points.push_back({1, all_.back()});
  return points;
}

Reading part_of_wait(const results::Metric& metric, const Reading& longer, const Reading& shorter) {
  if (!longer.estimate()) return longer;
  if (!shorter.estimate()) return shorter;
  const Estimate& more = *longer.estimate();
  const Estimate& less = *shorter.estimate();
  Estimate part{more.value - less.value, {}, {}};
  if (more.low && more.high && less.low && less.high) {
    part.low = part.value - std::hypot(more.value - *more.low, *less.high - less.value);
    part.high = part.value + std::hypot(*more.high - more.value, less.value - *less.low);
  }
  const Reading reading = Reading::measured(metric, part);
  const Reading& weaker = longer.status() == results::Status::ok ? shorter : longer;
  return weaker.status() == results::Status::ok ? reading : reading.disturbed(weaker.reason());
}

Reading moved_share(std::span<const Moves> processes) {
  std::vector<double> shares;
  for (const Moves& process : processes) {
    if (process.switches > 0) {
      shares.push_back(static_cast<double>(process.moves) / static_cast<double>(process.switches));
    }
  }
  if (shares.empty()) return Reading::unresolved("no switch happened while they were observed");
  Estimate estimate = results::mean_estimate(shares);
  if (estimate.low && estimate.high) {  // no share lies outside these
    estimate.low = std::max(*estimate.low, 0.0);
    estimate.high = std::min(*estimate.high, std::max(estimate.value, 1.0));
  }
  return Reading::measured(results::metrics::moved_share, estimate, shares);
}

}  // namespace probes
