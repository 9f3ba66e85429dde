// All that a job's timing workers observed, and the figures that follow from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probes/estimate/alone.hpp"
#include "probes/estimate/lengths.hpp"
#include "probes/estimate/sampling.hpp"
#include "probes/estimate/stopping.hpp"

namespace probes {

struct Timings {
  Shape shape;
  instruments::Clock clock;
  std::vector<TimedWorker> timed = {};
  std::vector<SampledWorker> sampled = {};
  std::vector<StampedWorker> stamped = {};

  // Only the workers that ran at the usual distance. If none did, just one, whose figures are `disturbed`.
  [[nodiscard]] Timings at_one_distance() const;
  // Until a floor has been found, no batch that needs a check is quiet.
  [[nodiscard]] Conditions conditions(std::optional<double> floor) const;
  [[nodiscard]] Standing standing(std::optional<double> floor) const;
  // The share of the timed batches that were quiet.
  [[nodiscard]] double quiet_share(std::optional<double> floor) const;
  // The floor by this job's checks alone. A link order can raise the check by 2%, so the long workers, which
  // have many of them and few orders, are left out.
  [[nodiscard]] std::optional<double> own_floor() const;
  [[nodiscard]] std::optional<double> core_hz() const;
  [[nodiscard]] SampledTime sampled_time(std::optional<double> floor) const;
};

// The total, its phases in the loop and alone, and what stands beside it.
Figures time_figures(const Timings& timings, std::optional<double> floor,
                     const std::optional<KnownAnswers>& answers);

// The same rows of the total and its phases, all without a value.
Figures absent_times(const Shape& shape, const Reading& absence);

}  // namespace probes
