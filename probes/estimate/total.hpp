// The total, as the cost of one unit of work:
//
//   usual[w] = time / units, over the middle fifth by cost of worker w's quiet batches
//   total    = trimmed mean of usual[w] × factor
//
// The factor is what slow paths and background work add in the long workers; see slow_paths.hpp.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "probes/estimate/distance.hpp"
#include "probes/estimate/figure.hpp"
#include "probes/estimate/series.hpp"

namespace probes {

struct TimedWorker {
  Series series;
  std::size_t link_order = 0;
  bool is_long = false;                // it ran long enough to meet rare paths
  std::optional<double> late_ns = {};  // in all
  Distance distance = {};
};

// What is known of a job beside its workers.
struct Conditions {
  instruments::Clock clock;
  Filter filter;
  bool waits = false;
  bool uses_shared_cache = false;

  [[nodiscard]] std::optional<double> usual_cost(const Series& series, results::Unit unit) const {
    return filter.usual_cost(series.entries(), unit, clock);
  }
};

struct Total {
  results::Estimate mean;
  std::vector<double> samples;  // one for each worker that was quiet

  // Each of these is a share of the mean.
  double usual_margin = 0;
  double slow_paths_margin = 0;
  double unplaced = 0;  // slow paths so rare that the short workers, which are sampled, do not meet them

  bool cache_was_busy = false;
  bool enough_workers = false;
  bool enough_long = false;

  [[nodiscard]] double margin() const { return std::hypot(usual_margin, slow_paths_margin); }
  [[nodiscard]] bool is_quiet() const { return enough_workers && enough_long; }
  [[nodiscard]] Reading reading(const Metric& metric) const;
};

// If fewer than two workers were quiet, it is the usual cost in all that was seen, and is not quiet.
Total total_of(std::span<const TimedWorker> workers, const Conditions& conditions, results::Unit unit);

// For each worker whose CPUs were its own, how much of them it used.
std::vector<double> busy_shares(std::span<const TimedWorker> workers, std::uint64_t cpus,
                                bool undisturbed_only = true);

// unfiltered_ns, late_ns where there are timers, and cpu_ns if asked for.
Figures figures_beside(const Total& total, std::span<const TimedWorker> workers, bool with_cpu_time);

}  // namespace probes
