// One worker's batches, with their gauges worked out, and which of them count.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "probes/instruments/clock/batches.hpp"
#include "results/model/metrics.hpp"

namespace probes {

// Whether something else had the process's CPUs for more of the stretch than the policy allows.
bool is_intruded(const instruments::Stretch& stretch, std::uint64_t cpus);

class Series {
 public:
  struct Entry {
    std::size_t row = 0;  // among the batches as the worker gave them
    std::size_t stretch = 0;
    double ticks = 0;  // of the work alone
    double units = 0;
    double ticks_per_cycle = 0;
    double check_before = 0;  // cycles a nop
    double check_after = 0;
    bool gauged = true;     // the two checks came right before and after it, and not some batches away
    bool intruded = false;  // somewhere in its stretch

    // So many ticks, at about this batch's moment, as ns or cycles.
    [[nodiscard]] double in(results::Unit unit, double some_ticks, const instruments::Clock& clock) const {
      return unit == results::Unit::cycles ? some_ticks / ticks_per_cycle : clock.ns(some_ticks);
    }
  };

  // A stretch with work in it.
  struct Usage {
    double wall_ns = 0;  // of the batches alone
    double cpu_ns = 0;
    double units = 0;
    bool intruded = false;
  };

  Series() = default;
  // Throws std::runtime_error if the stretches do not hold just these batches.
  Series(const instruments::RawSeries& raw, const instruments::BatchPlan& plan,
         const instruments::Clock& clock, std::uint64_t cpus);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  // Batches of instruments::Control.
  [[nodiscard]] const std::vector<Entry>& control() const { return control_; }
  [[nodiscard]] const std::vector<Usage>& usage() const { return usage_; }
  // Those that may set the floor.
  [[nodiscard]] const std::vector<double>& checks() const { return checks_; }

 private:
  std::vector<Entry> entries_of(std::span<const instruments::Batch> batches,
                                const instruments::BatchPlan& plan);

  std::vector<Entry> entries_;
  std::vector<Entry> control_;
  std::vector<Usage> usage_;
  std::vector<double> checks_;
};

// Says which batches count. A batch is quiet by its checks and the kernel's accounts, and not by its own
// time, so that a slow path is not mistaken for noise.
struct Filter {
  bool heeds_accounts = false;
  std::optional<double> floor;  // with none, the checks are not asked

  [[nodiscard]] bool began_quiet(const Series::Entry& entry) const;
  [[nodiscard]] bool is_quiet(const Series::Entry& entry) const;

  // The quiet ones among these, less this share of the dearest and of the cheapest. None if too few were
  // quiet.
  [[nodiscard]] std::vector<Series::Entry> usual(std::span<const Series::Entry> entries, double trim) const;
  // What a unit costs in the middle ones.
  [[nodiscard]] std::optional<double> usual_cost(std::span<const Series::Entry> entries, results::Unit unit,
                                                 const instruments::Clock& clock) const;
};

}  // namespace probes
