#include "probes/estimate/total.hpp"

#include <algorithm>
#include <cmath>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/slow_paths.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {
namespace {

using results::Unit;

// Over the worker's stretches, or only those in which its CPUs were its own.
Series::Usage usage_of(const TimedWorker& worker, bool undisturbed_only) {
  Series::Usage sum;
  for (const Series::Usage& stretch : worker.series.usage()) {
    if (undisturbed_only && stretch.intruded) continue;
    sum.wall_ns += stretch.wall_ns;
    sum.cpu_ns += stretch.cpu_ns;
    sum.units += stretch.units;
  }
  return sum;
}

bool long_ran_alone(std::span<const TimedWorker> workers) {
  double alone_ns = 0;
  double all_ns = 0;
  for (const TimedWorker& worker : workers) {
    if (!worker.is_long) continue;
    alone_ns += usage_of(worker, true).wall_ns;
    all_ns += usage_of(worker, false).wall_ns;
  }
  return alone_ns >= policy::kLeastTimeAlone * all_ns;
}

// In cycles, since a core's speed may change by as much.
bool lie_above_their_fastest(std::span<const TimedWorker> workers, const Conditions& conditions) {
  std::vector<double> costs;
  for (const TimedWorker& worker : workers) {
    if (const auto usual = conditions.usual_cost(worker.series, Unit::cycles)) costs.push_back(*usual);
  }
  return results::trimmed_mean(costs, policy::kTrim) >
         (1 + policy::kMostAboveFastWorkers) * results::quantile(costs, policy::kLeastQuietShare);
}

std::optional<Total> filtered_total(std::span<const TimedWorker> workers, const Conditions& conditions,
                                    Unit unit, std::size_t fewest) {
  Total total;
  std::vector<std::size_t> link_orders;
  // Cycles do not change with the core's speed, so they show slow paths more sharply than ns do.
  SlowPaths in_long(conditions.clock, conditions.filter, conditions.waits ? Unit::ns : Unit::cycles);
  SlowPaths in_short = in_long;
  for (const TimedWorker& worker : workers) {
    if (const std::optional<double> usual = conditions.usual_cost(worker.series, unit)) {
      total.samples.push_back(*usual);
      link_orders.push_back(worker.link_order);
      // Unfiltered, the long batches are mostly an intruder's.
      if (conditions.filter.heeds_accounts) (worker.is_long ? in_long : in_short).add(worker.series);
    }
  }
  if (total.samples.size() < fewest) return std::nullopt;

  const results::Estimate usual = estimate_across_workers(total.samples, link_orders);
  // An interruption does not lengthen a wait.
  const bool controlled = !conditions.waits;
  const results::Estimate factor = in_long.factor(controlled);
  total.usual_margin = margin_of(usual) / usual.value;
  total.slow_paths_margin = margin_of(factor) / factor.value;
  total.unplaced = std::abs(in_long.factor(false).value - in_short.factor(false).value) / factor.value;
  total.cache_was_busy = conditions.uses_shared_cache && lie_above_their_fastest(workers, conditions);
  total.enough_workers = has_enough(total.samples.size(), workers.size()) && !total.cache_was_busy &&
                         total.usual_margin < policy::kWidestQuiet;
  total.enough_long = in_long.has_work() && (in_long.has_control() || !controlled) &&
                      total.slow_paths_margin < policy::kWidestQuiet && long_ran_alone(workers);

  for (double& sample : total.samples) sample *= factor.value;
  const double mean = usual.value * factor.value;
  const double margin = mean * total.margin();
  total.mean =
      usual.high ? results::Estimate{mean, mean - margin, mean + margin} : results::Estimate{mean, {}, {}};
  return total;
}

template <typename Of>
std::vector<double> from_usage(std::span<const TimedWorker> workers, bool undisturbed_only, Of of) {
  std::vector<double> samples;
  for (const TimedWorker& worker : workers) {
    if (const Series::Usage usage = usage_of(worker, undisturbed_only); usage.units > 0) {
      samples.push_back(of(worker, usage));
    }
  }
  return samples;
}

Reading reading_of(const Metric& metric, const results::Estimate& estimate, std::vector<double> samples,
                   bool quiet) {
  return quiet ? Reading::measured(metric, estimate, std::move(samples))
               : Reading::disturbed(estimate, std::move(samples), kNotQuiet);
}

}  // namespace

Reading Total::reading(const Metric& metric) const { return reading_of(metric, mean, samples, is_quiet()); }

Total total_of(std::span<const TimedWorker> workers, const Conditions& conditions, Unit unit) {
  if (const std::optional<Total> total = filtered_total(workers, conditions, unit, 2)) return *total;
  Total total = filtered_total(workers, {conditions.clock, {}, conditions.waits}, unit, 1).value();
  total.enough_workers = total.enough_long = false;
  return total;
}

std::vector<double> busy_shares(std::span<const TimedWorker> workers, std::uint64_t cpus,
                                bool undisturbed_only) {
  return from_usage(workers, undisturbed_only, [&](const TimedWorker&, const Series::Usage& usage) {
    return usage.cpu_ns / (usage.wall_ns * cpus);
  });
}

Figures figures_beside(const Total& total, std::span<const TimedWorker> workers, bool with_cpu_time) {
  Figures figures;
  const auto add = [&](const Metric& metric, auto estimator, auto of, bool undisturbed_only, bool quiet) {
    const std::vector<double> samples = from_usage(workers, undisturbed_only, of);
    figures.emplace_back(kTotal, metric, "timed", reading_of(metric, estimator(samples), samples, quiet));
  };
  const auto across_workers = [](std::span<const double> samples) {
    return estimate_across_workers(samples);
  };
  const auto wall = [](const TimedWorker&, const Series::Usage& usage) {
    return usage.wall_ns / usage.units;
  };
  // It keeps the neighbours on the core by design, but other programs on its CPU are no part of the machine.
  const bool alone = from_usage(workers, true, wall).size() >= (1 - policy::kTrim) * workers.size();
  add(metrics::unfiltered_ns, results::mean_estimate, wall, false, total.is_quiet() && alone);
  if (with_cpu_time) {
    const auto cpu = [](const TimedWorker&, const Series::Usage& usage) {
      return usage.cpu_ns / usage.units;
    };
    add(metrics::cpu_ns, across_workers, cpu, total.is_quiet(), total.is_quiet());
  }
  if (workers.front().late_ns) {
    const auto late = [](const TimedWorker& worker, const Series::Usage&) {
      return worker.late_ns.value_or(0) / usage_of(worker, false).units;
    };
    add(metrics::late_ns, across_workers, late, total.is_quiet(), total.is_quiet());
  }
  return figures;
}

}  // namespace probes
