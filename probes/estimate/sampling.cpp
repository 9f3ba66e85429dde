#include "probes/estimate/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace probes {
namespace {

constexpr double kFewestSamples = 20;

std::array<double, kPartCount> samples_by_phase(const TimedWorker& worker, const Borders& borders,
                                                const Filter& filter, std::uint64_t procs) {
  std::array<double, kPartCount> counts{};
  std::map<std::uint64_t, double> by_thread;
  for (const instruments::Sample& sample : worker.samples) {
    const auto& batches = worker.sampled.entries();
    if (sample.batch >= batches.size() || !filter.is_quiet(batches[sample.batch])) {
      continue;
    }
    ++by_thread[sample.thread];
    if (!sample.asleep) {
      ++counts[borders.phase_of(sample)];
    }
  }
  // Every thread is sampled at one rate, asleep or not. A P is idle while no thread is awake for it.
  double moments = 0;
  for (const auto& [thread, count] : by_thread) {
    moments = std::max(moments, count);
  }
  counts[kIdle] = std::max(0.0, moments * procs - std::accumulate(counts.begin(), counts.end(), 0.0));
  return counts;
}

}  // namespace

Shares shares_of(std::span<const TimedWorker> workers, const Borders& borders, const Filter& filter,
                 std::uint64_t procs) {
  Shares shares;
  for (const TimedWorker& worker : workers) {
    const auto counts = samples_by_phase(worker, borders, filter, procs);
    const double all = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (int phase = 0; all >= kFewestSamples && phase < kPartCount; ++phase) {
      shares[phase].push_back(counts[phase] / all);
    }
  }
  return shares;
}

bool is_resolved(std::span<const double> shares) {
  return !shares.empty() && results::mean_estimate(shares).low > 0;
}

Figure part_of(const Figure& total, Phase phase, std::span<const double> shares) {
  const results::Estimate whole = total.reading.estimate().value_or(results::Estimate{});
  const results::Estimate share = results::mean_estimate(shares);
  const double value = share.value * whole.value;
  const double margin = std::hypot((share.value - share.low.value_or(0)) * whole.value,
                                   (whole.value - whole.low.value_or(whole.value)) * share.value);
  const Metric metric = results::metric_named(total.metric);
  if (!is_resolved(shares)) {
    return {phase, metric, "sampled",
            Reading::unresolved("too few samples fell in the phase to tell it from zero")};
  }
  std::vector<double> samples(shares.size());
  std::ranges::transform(shares, samples.begin(), [&](double one) { return one * whole.value; });
  const Reading part = Reading::measured(metric, {value, value - margin, value + margin}, std::move(samples));
  return {phase, metric, "sampled",
          total.reading.reason().empty() ? part : part.disturbed(total.reading.reason())};
}

}  // namespace probes
