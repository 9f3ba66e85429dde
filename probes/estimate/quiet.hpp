// Which batches ran on a quiet core, and how fast the core was. Arithmetic only.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "probes/instruments/clock/batches.hpp"
#include "results/model/statistics.hpp"

namespace probes {

// One worker's batches, with their gauges worked out.
class Series {
 public:
  struct Entry {
    double ticks = 0;  // of the work alone
    double units = 0;
    double ticks_per_cycle = 0;
    double check = 0;  // cycles a nop, the worse of the checks before and after
  };

  Series() = default;
  Series(std::span<const instruments::Batch> batches, const instruments::BatchPlan& plan);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  // Those whose own chain was undisturbed, which alone may set the floor.
  [[nodiscard]] const std::vector<double>& checks() const { return sure_checks_; }

 private:
  std::vector<Entry> entries_;
  std::vector<double> sure_checks_;
};

// The cycles that a nop takes on a quiet core: the lowest level at which many checks gather.
class QuietFloor {
 public:
  // Checks above `highest` are known not to be quiet.
  explicit QuietFloor(std::optional<double> highest) : highest_(highest) {}

  void add(std::span<const double> checks);
  [[nodiscard]] std::optional<double> level() const;

 private:
  std::optional<double> highest_;
  std::map<long, std::size_t> counts_;  // by thousandths of the check's logarithm
  std::size_t total_ = 0;
};

// Says which batches count.
struct Filter {
  // Batches whose checks are more than 3% from it are left out. With none, no batch is.
  std::optional<double> floor;
  // Leaves out batches far longer than their worker's others. Only right where all batches do the same work.
  bool drop_interrupted = false;

  [[nodiscard]] bool is_quiet(const Series::Entry& entry) const;

  // Which of the entries with these indices count, in order.
  [[nodiscard]] std::vector<std::size_t> kept(const Series& series, std::vector<std::size_t> indices) const;
  [[nodiscard]] std::vector<std::size_t> kept(const Series& series) const;
};

// Whether a worker kept enough batches to be one of a figure's samples.
bool is_enough(std::size_t kept, std::size_t out_of);

// The trimmed mean, which a stray worker cannot move. Where workers fall into two large groups, as some loops
// do on some CPUs, trimming would exaggerate the larger group, so the plain mean is taken if its interval is
// narrower.
//
// The machine drifts, so workers that ran close together are not independent. The interval is therefore at
// least that of the series' thirds, taken as three samples.
results::Estimate estimate_across_workers(std::span<const double> samples);

}  // namespace probes
