#include "probes/estimate/lengths.hpp"

#include <algorithm>
#include <cmath>

#include "probes/estimate/policy.hpp"

namespace probes {
namespace {

std::uint64_t whole(double value) { return std::max<std::uint64_t>(1, std::llround(value)); }

double ticks_of(const policy::Length& length, const instruments::Clock& clock) {
  return std::max(clock.ticks(length.ns), length.steps * clock.step_ticks);
}

}  // namespace

instruments::BatchPlan batch_plan(const instruments::Clock& clock, const Shape& shape, bool stamped) {
  const double batch = ticks_of(shape.cpus > 1 ? policy::kBatchOfSeveralPs : policy::kBatch, clock);
  return {whole(batch * (stamped ? policy::kStampedBatchFactor : 1)),
          whole(ticks_of(policy::kChain, clock) / (clock.ticks_per_add * instruments::kAddsPerTurn)),
          whole(ticks_of(policy::kCheck, clock) / (clock.ticks_per_nop * instruments::kNopsPerTurn)),
          whole(ticks_of(policy::kDither, clock) / clock.ticks_per_add)};
}

instruments::SeriesPlan series_plan(const instruments::Clock& clock, const Shape& shape, std::uint64_t rounds,
                                    double ns) {
  const double stretch = clock.ticks(shape.idles() ? policy::kIdlingStretchNs : policy::kStretchNs);
  const double ticks = std::max(stretch, clock.ticks(ns));
  const double gauge = ticks_of(policy::kChain, clock) + ticks_of(policy::kCheck, clock);
  // Only a watch needs a control. A short worker needs just enough checks for the floor.
  const double gauged = policy::kLeastGaugeShare * std::max(clock.ticks(policy::kStretchNs), clock.ticks(ns));
  return {rounds, whole(clock.ticks(policy::kWarmUpNs)), whole(ticks), whole(stretch),
          shape.waits ? 0 : whole(gauged / gauge)};
}

instruments::SeriesPlan stamped_series_plan(const instruments::Clock& clock, const Shape& shape) {
  return series_plan(clock, shape, 0, clock.ns(ticks_of(policy::kStamped, clock)));
}

}  // namespace probes
