// What a workload adds to its usual cost now and then: its rare slow paths, its timers, and whatever its
// runtime's other threads take from it. A long batch does not say whose fault it is, but the machine
// interrupts a control as often as it does the work:
//
//   factor = (time of the work's batches / their usual time) / (the same for the control's)
#pragma once

#include <vector>

#include "probes/estimate/series.hpp"
#include "results/model/statistics.hpp"

namespace probes {

class SlowPaths {
 public:
  // Lengths are taken in `unit`.
  SlowPaths(const instruments::Clock& clock, const Filter& filter, results::Unit unit)
      : clock_(clock), filter_(filter), unit_(unit) {}

  void add(const Series& series);

  [[nodiscard]] bool has_work() const { return !work_.empty(); }
  [[nodiscard]] bool has_control() const { return !control_.empty(); }

  // The mean cost over the usual one. Without the control, the machine's interruptions are in it.
  [[nodiscard]] results::Estimate factor(bool with_control) const;

 private:
  // A batch that began on a quiet core.
  struct Batch {
    double usual;
    double excess;
    double failed_checks;  // their share in its stretch
    bool quiet;
    bool beyond_a_sibling;
  };

  // Each is a share of the usual time.
  struct Excess {
    double small = 0;  // in batches that a sibling's burst between two checks could have made so long
    double large = 0;
    double failed_checks = 0;  // around the former

    [[nodiscard]] double ratio() const { return 1 + small + large; }
  };

  static Excess excess_of(std::span<const Batch> batches);

  instruments::Clock clock_;
  Filter filter_;
  results::Unit unit_;
  std::vector<Batch> work_;
  std::vector<Batch> control_;
};

}  // namespace probes
