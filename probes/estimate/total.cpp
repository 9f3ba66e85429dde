#include "probes/estimate/total.hpp"

#include <algorithm>
#include <cmath>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {
namespace {

using results::Unit;

// A batch, or the chain before it, that began on a quiet core.
struct Piece {
  double length;
  double usual;
  bool ended_quiet;
  bool beyond_a_sibling;
};

// Length over usual length. A piece that a sibling may have lengthened counts only if it also ended quiet. A
// longer one counts however it ended, since the longer it is, the less likely it is to end quiet.
double excess_of(std::span<const Piece> pieces) {
  double near = 0;
  double near_usual = 0;
  double far = 0;
  double far_usual = 0;
  for (const Piece& piece : pieces) {
    far_usual += piece.usual;
    near_usual += piece.ended_quiet ? piece.usual : 0;
    if (piece.beyond_a_sibling || piece.ended_quiet) {
      (piece.beyond_a_sibling ? far : near) += piece.length - piece.usual;
    }
  }
  return 1 + (near_usual > 0 ? near / near_usual : 0) + (far_usual > 0 ? far / far_usual : 0);
}

std::span<const Piece> slice_of(std::span<const Piece> pieces, std::size_t slice, std::size_t slices) {
  const std::size_t first = pieces.size() * slice / slices;
  return pieces.subspan(first, pieces.size() * (slice + 1) / slices - first);
}

// The mean cost over the usual one. The machine's interruptions lengthen the chains as they do the work, so
// what the work has beyond the chains is its own.
class SlowPaths {
 public:
  void add(const Series& series, double usual_cost, const Conditions& conditions, Unit unit) {
    double units = 0;
    for (const Series::Entry& entry : series.entries()) units += entry.units;
    const double most_from_a_sibling =
        (policy::kBeyondASibling - 1) * usual_cost * units / series.entries().size();
    const auto add_piece = [&](std::vector<Piece>& pieces, const Series::Entry& entry, double ticks,
                               double usual) {
      if (!conditions.filter.began_quiet(entry)) return;
      const double length = entry.in(unit, ticks, conditions.clock);
      pieces.push_back(
          {length, usual, conditions.filter.is_quiet(entry), length - usual > most_from_a_sibling});
    };
    for (const Series::Entry& entry : series.entries()) {
      add_piece(work_, entry, entry.ticks, usual_cost * entry.units);
    }
    if (!conditions.has_control) return;
    for (const auto* entries : {&series.entries(), &series.spare()}) {
      for (const Series::Entry& entry : *entries) {
        add_piece(control_, entry, entry.chain, entry.in(unit, entry.usual_chain, conditions.clock));
      }
    }
  }

  [[nodiscard]] bool is_empty() const { return work_.empty(); }

  [[nodiscard]] results::Estimate factor() const {
    if (is_empty()) return {1, 1, 1};
    std::vector<double> factors(std::min(policy::kSlices, work_.size()));
    for (std::size_t slice = 0; slice < factors.size(); ++slice) {
      factors[slice] = excess_of(slice_of(work_, slice, factors.size())) /
                       excess_of(slice_of(control_, slice, factors.size()));
    }
    const double factor = excess_of(work_) / excess_of(control_);
    const double margin = margin_of(results::mean_estimate(factors));
    return {factor, factor - margin, factor + margin};
  }

 private:
  std::vector<Piece> work_;
  std::vector<Piece> control_;
};

std::optional<Total> filtered_total(std::span<const TimedWorker> workers, const Conditions& conditions,
                                    Unit unit, std::size_t fewest) {
  Total total;
  std::vector<std::size_t> link_orders;
  SlowPaths watched;
  SlowPaths glimpsed;
  for (const TimedWorker& worker : workers) {
    if (const std::optional<double> usual = usual_cost(worker.series, conditions, unit)) {
      total.samples.push_back(*usual);
      link_orders.push_back(worker.link_order);
      (worker.is_watch ? watched : glimpsed).add(worker.series, *usual, conditions, unit);
    }
  }
  if (total.samples.size() < fewest) return std::nullopt;

  const results::Estimate usual = estimate_across_workers(total.samples, link_orders);
  const results::Estimate factor = (watched.is_empty() ? glimpsed : watched).factor();
  total.usual_margin = margin_of(usual) / usual.value;
  total.slow_paths_margin = margin_of(factor) / factor.value;
  total.unplaced = std::abs(factor.value - glimpsed.factor().value) / factor.value;
  total.enough_workers = has_enough(total.samples.size(), workers.size());
  total.enough_watched = !watched.is_empty();

  for (double& sample : total.samples) sample *= factor.value;
  const double mean = usual.value * factor.value;
  const double margin = mean * total.margin();
  total.mean =
      usual.high ? results::Estimate{mean, mean - margin, mean + margin} : results::Estimate{mean, {}, {}};
  return total;
}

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

std::optional<double> usual_cost(const Series& series, const Conditions& conditions, Unit unit) {
  double cost = 0;
  double units = 0;
  for (const Series::Entry& entry : conditions.filter.usual(series.entries())) {
    cost += entry.in(unit, entry.ticks, conditions.clock);
    units += entry.units;
  }
  return units > 0 ? std::optional(cost / units) : std::nullopt;
}

Reading Total::reading(const Metric& metric) const { return reading_of(metric, mean, samples, is_quiet()); }

Total total_of(std::span<const TimedWorker> workers, const Conditions& conditions, Unit unit) {
  if (const std::optional<Total> total = filtered_total(workers, conditions, unit, 2)) return *total;
  Total total = filtered_total(workers, {conditions.clock, {}, false}, unit, 1).value();
  total.enough_workers = total.enough_watched = false;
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
