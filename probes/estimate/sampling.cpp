#include "probes/estimate/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {

SampledTime::SampledTime(std::span<const SampledWorker> workers, const Shape& shape, const Filter& filter,
                         std::vector<double> busy)
    : shape_(shape), busy_(std::move(busy)) {
  choose(workers, filter);
  quiet_ = workers_.size() >= 2;
  if (!quiet_) choose(workers, {});
  if (workers_.size() < 2) {
    problem_ = "too few of the timer's signals arrived; try a longer --max-time or a less busy machine";
  }
  for (const SampledWorker& worker : workers) {
    if (!worker.problem.empty()) problem_ = worker.problem;
  }
  if (busy_.empty()) return;

  // A signal finds a thread asleep from the moment it enters the kernel to sleep until it is back. The CPU
  // time that the other samples do not account for went into falling asleep and waking.
  double moments = 0;
  double asleep = 0;
  double awake = 0;
  for (const Samples& samples : workers_) {
    std::map<std::uint64_t, double> by_thread;
    double most = 0;
    for (const SampledWorker::Sample& sample : samples) {
      most = std::max(most, ++by_thread[sample.thread]);
      ++(sample.asleep ? asleep : awake);
    }
    moments += most;
  }
  asleep_weight_ = std::max(0.0, results::mean(busy_) * moments * shape.cpus - awake) / std::max(asleep, 1.0);
}

void SampledTime::choose(std::span<const SampledWorker> workers, const Filter& filter) {
  workers_.clear();
  for (const SampledWorker& worker : workers) {
    const auto& batches = worker.series.entries();
    Samples samples;
    std::ranges::copy_if(worker.samples, std::back_inserter(samples),
                         [&](const SampledWorker::Sample& sample) {
                           return sample.batch < batches.size() && filter.is_quiet(batches[sample.batch]);
                         });
    if (samples.size() >= policy::kFewestSamples) workers_.push_back(std::move(samples));
  }
}

std::vector<double> SampledTime::shares(Phase phase) const {
  std::vector<double> shares;
  if (phase == kIdle) {
    for (const double busy : busy_) shares.push_back(1 - busy);
    return shares;
  }
  // Each worker's is the pooled share, moved by what that worker had more or less of. Their mean is then the
  // pooled share, which the functions share out, and their spread is that of a ratio.
  std::vector<std::pair<double, double>> weights;
  double inside = 0;
  double all = 0;
  for (const Samples& samples : workers_) {
    auto& [own_inside, own_all] = weights.emplace_back();
    for (const SampledWorker::Sample& sample : samples) {
      own_inside += (phase == kSpinning ? sample.spinning : sample.phase == phase) ? weight_of(sample) : 0;
      own_all += weight_of(sample);
    }
    inside += own_inside;
    all += own_all;
  }
  const double busy = busy_.empty() ? 1 : results::mean(busy_);
  for (const auto& [own_inside, own_all] : weights) {
    shares.push_back(all > 0 ? busy * (inside + (own_inside - own_all * inside / all) * weights.size()) / all
                             : 0);
  }
  return shares;
}

Reading SampledTime::part_of(const Figure& total, Phase phase, double unplaced, double cycle) const {
  if (!total.reading.estimate()) return total.reading;
  if (!problem_.empty()) return Reading::unavailable(problem_);
  std::vector<double> samples = shares(phase);
  if (samples.empty()) return Reading::unavailable(kNotQuiet);
  const results::Estimate whole = total.reading.estimate().value_or(results::Estimate{});
  const results::Estimate share = results::mean_estimate(samples);
  const double value = share.value * whole.value;
  const results::Estimate busy =
      busy_.empty() || phase == kIdle ? results::Estimate{1, 1, 1} : results::mean_estimate(busy_);
  const double by_chance = std::hypot(margin_of(share) * whole.value, margin_of(whole) * share.value,
                                      margin_of(busy) / busy.value * value);
  const double skid = phase == kIdle ? 0 : policy::kSkidCycles * cycle;
  // Where chance is the lesser error, a few samples say as much of a phase as many would.
  if (!(share.low > 0 || (value > 0 && by_chance < skid))) {
    return Reading::unresolved(phase == kIdle
                                   ? "the threads used all of their CPUs' time, as far as could be told"
                                   : "too few samples fell in the phase to tell it from zero");
  }
  const double margin = std::hypot(by_chance, unplaced * whole.value, skid);
  // A phase that runs takes some time, so the interval is a factor either way. For a long phase that is as
  // good as ±.
  const results::Estimate part{value, value * value / (value + margin), value + margin};
  for (double& sample : samples) sample *= whole.value;
  const Reading reading = Reading::measured(results::metric_named(total.metric), part, std::move(samples));
  if (!total.reading.reason().empty()) return reading.disturbed(total.reading.reason());
  return quiet_ ? reading : reading.disturbed(kNotQuiet);
}

Figures SampledTime::figures(const Figure& total, double unplaced, double cycle) const {
  Figures figures;
  for (const Phase phase : {kGToG0, kSchedule, kG0ToG, kOutside, kTouch, kIdle, kSpinning}) {
    const bool expected = phase == kTouch      ? shape_.touches
                          : phase == kIdle     ? shape_.idles()
                          : phase == kSpinning ? shape_.cpus > 1
                                               : true;
    if (expected ||
        (phase != kSpinning && std::ranges::any_of(shares(phase), [](double share) { return share > 0; }))) {
      figures.emplace_back(phase, results::metric_named(total.metric), phase == kIdle ? "timed" : "sampled",
                           part_of(total, phase, unplaced, cycle));
    }
  }
  return figures;
}

// Workers that ran one after another form a group, so that drift shows between the groups.
void SampledTime::add_to(CallTree& tree, std::span<const std::vector<std::uint64_t>> stacks) const {
  if (!problem_.empty()) return;
  const std::size_t groups = std::min(workers_.size(), policy::kGroups);
  std::map<std::pair<Phase, std::size_t>, std::vector<double>> weights;
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    for (const SampledWorker::Sample& sample : workers_[worker]) {
      if (weight_of(sample) == 0) continue;
      weights.try_emplace({sample.phase, sample.stack}, groups)
          .first->second[worker * groups / workers_.size()] += weight_of(sample);
    }
  }
  for (const auto& [place, by_group] : weights) {
    std::vector<double>& samples = tree.call_at(place.first, stacks[place.second]).samples;
    samples.resize(groups);
    std::ranges::transform(samples, by_group, samples.begin(), std::plus());
  }
}

}  // namespace probes
