#include "probes/estimate/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {
namespace {

std::array<double, kPartCount> samples_by_phase(const SampledWorker& worker, const Filter& filter,
                                                std::uint64_t procs) {
  std::array<double, kPartCount> counts{};
  std::map<std::uint64_t, double> by_thread;
  for (const SampledWorker::Sample& sample : worker.samples) {
    const auto& batches = worker.series.entries();
    if (sample.batch >= batches.size() || !filter.is_quiet(batches[sample.batch])) continue;
    ++by_thread[sample.thread];
    if (sample.phase != kIdle) ++counts[sample.phase];
  }
  // Every thread is sampled at one rate, asleep or not. A P is idle while no thread is awake for it.
  double moments = 0;
  for (const auto& [thread, count] : by_thread) moments = std::max(moments, count);
  counts[kIdle] = std::max(0.0, moments * procs - std::accumulate(counts.begin(), counts.end(), 0.0));
  return counts;
}

}  // namespace

Shares shares_of(std::span<const SampledWorker> workers, const Filter& filter, std::uint64_t procs) {
  Shares shares;
  for (const SampledWorker& worker : workers) {
    const auto counts = samples_by_phase(worker, filter, procs);
    const double all = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (int phase = 0; all >= policy::kFewestSamples && phase < kPartCount; ++phase) {
      shares[phase].push_back(counts[phase] / all);
    }
  }
  return shares;
}

Figure part_of(const Figure& total, double unplaced, Phase phase, std::span<const double> shares) {
  const Metric metric = results::metric_named(total.metric);
  if (!total.reading.estimate()) return {phase, metric, "sampled", total.reading};
  const results::Estimate whole = total.reading.estimate().value_or(results::Estimate{});
  const results::Estimate share = results::mean_estimate(shares);
  const double value = share.value * whole.value;
  const double margin =
      std::hypot(margin_of(share) * whole.value, margin_of(whole) * share.value, unplaced * whole.value);
  if (!(share.low > 0)) {
    return {phase, metric, "sampled",
            Reading::unresolved("too few samples fell in the phase to tell it from zero")};
  }
  std::vector<double> samples(shares.size());
  std::ranges::transform(shares, samples.begin(), [&](double one) { return one * whole.value; });
  const results::Estimate part{value, value - margin, value + margin};
  return {phase, metric, "sampled",
          total.reading.reason().empty()
              ? Reading::measured(metric, part, std::move(samples))
              : Reading::disturbed(part, std::move(samples), total.reading.reason())};
}

Figures share_figures(const Figure& total, double unplaced, std::span<const SampledWorker> workers,
                      const Shape& shape, const Filter& filter) {
  Shares shares = shares_of(workers, filter, shape.cpus);
  const bool quiet = shares[kOutside].size() >= 2;
  if (!quiet) shares = shares_of(workers, {}, shape.cpus);
  std::string problem;
  if (shares[kOutside].size() < 2) {
    problem = "too few of the timer's signals arrived; try a longer --max-time or a less busy machine";
  }
  for (const SampledWorker& worker : workers) {
    if (!worker.problem.empty()) problem = worker.problem;
  }
  Figures figures;
  for (int phase = 0; phase < kPartCount; ++phase) {
    const bool expected = phase == kTouch ? shape.touches : phase != kIdle || shape.idles();
    if (!expected && std::ranges::all_of(shares[phase], [](double share) { return share == 0; })) continue;
    if (!problem.empty()) {
      figures.emplace_back(Phase(phase), results::metric_named(total.metric), "sampled",
                           Reading::unavailable(problem));
      continue;
    }
    Figure& part = figures.emplace_back(part_of(total, unplaced, Phase(phase), shares[phase]));
    if (!quiet) part.reading = part.reading.disturbed(kNotQuiet);
  }
  return figures;
}

}  // namespace probes
