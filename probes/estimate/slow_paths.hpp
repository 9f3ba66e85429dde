// What a workload's own rare slow paths add to its usual cost. A long batch does not say whose fault it is,
// but the machine interrupts a control as often as it does the work. What the work has beyond that is its
// own.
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
  // A batch that began on a quiet core, together with its chain: an interruption that misses the one hits the
  // other, so their sum varies far less than either.
  struct Piece {
    double excess;
    double usual;
    double usual_work;
    double flicker;  // the share of its stretch's checks that failed
    bool ended_quiet;
    bool beyond_a_sibling;
  };

  // Each is a share of the usual length.
  struct Excess {
    double near = 0;  // in pieces that a sibling's burst between two checks could have made so long
    double far = 0;
    double flicker = 0;  // among the former

    [[nodiscard]] double ratio() const { return 1 + near + far; }
  };

  static Excess excess_of(std::span<const Piece> pieces, double most_flicker);
  static double median_flicker(std::span<const Piece> pieces);

  instruments::Clock clock_;
  Filter filter_;
  results::Unit unit_;
  std::vector<Piece> work_;
  std::vector<Piece> control_;
};

}  // namespace probes
