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
  const double gauge = shape.cpus > 1 ? policy::kGaugeFactorOfSeveralPs : 1;
  const double batch = ticks_of(shape.cpus > 1 ? policy::kBatchOfSeveralPs : policy::kBatch, clock);
  return {whole(batch * (stamped ? policy::kStampedBatchFactor : 1)),
          whole(gauge * ticks_of(policy::kChain, clock) / (clock.ticks_per_add * instruments::kAddsPerTurn)),
          whole(gauge * ticks_of(policy::kCheck, clock) / (clock.ticks_per_nop * instruments::kNopsPerTurn)),
          whole(ticks_of(policy::kDither, clock) / clock.ticks_per_add)};
}

instruments::SeriesPlan series_plan(const instruments::Clock& clock, const Shape& shape, std::uint64_t rounds,
                                    double long_ns) {
  const double busy_ns = long_ns == 0 ? policy::kShortSeriesNs : policy::kStretchNs;
  const std::uint64_t stretch = whole(clock.ticks(shape.idles() ? policy::kIdlingStretchNs : busy_ns));
  instruments::SeriesPlan series{rounds, whole(clock.ticks(policy::kWarmUpNs)), stretch, stretch};
  if (long_ns == 0) return series;
  series.ticks = whole(clock.ticks(long_ns * (shape.waits ? 1 : 1 - policy::kControlShare)));
  if (!shape.idles()) series.gauged_batches = policy::kGaugedBatches;
  return series;
}

instruments::SeriesPlan control_plan(const instruments::Clock& clock, const Shape& shape, double long_ns) {
  const double turns =
      batch_plan(clock, shape).batch_ticks / (clock.ticks_per_add * instruments::kAddsPerTurn);
  instruments::SeriesPlan series = series_plan(clock, shape, whole(turns), long_ns);
  series.ticks = whole(clock.ticks(long_ns * policy::kControlShare / 2));
  series.stretch_ticks = std::min(series.stretch_ticks, series.ticks);
  return series;
}

instruments::SeriesPlan stamped_series_plan(const instruments::Clock& clock, const Shape& shape) {
  instruments::SeriesPlan series = series_plan(clock, shape, 0);
  series.ticks = whole(ticks_of(policy::kStamped, clock));
  return series;
}

}  // namespace probes
