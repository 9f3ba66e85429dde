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
          whole(ticks_of(policy::kDither, clock) / clock.ticks_per_add),
          whole(batch / (clock.ticks_per_add * instruments::kAddsPerTurn))};
}

instruments::SeriesPlan series_plan(const instruments::Clock& clock, const Shape& shape, std::uint64_t rounds,
                                    double watch_ns) {
  const double busy_ns = watch_ns == 0 ? policy::kGlimpseNs : policy::kStretchNs;
  const std::uint64_t stretch = whole(clock.ticks(shape.idles() ? policy::kIdlingStretchNs : busy_ns));
  instruments::SeriesPlan series{rounds, whole(clock.ticks(policy::kWarmUpNs)), stretch, stretch};
  if (watch_ns == 0) return series;
  series.ticks = whole(clock.ticks(watch_ns));
  if (!shape.waits) {
    const double scale = std::min(1.0, watch_ns / (policy::kWorkBlockNs + policy::kControlBlockNs));
    series.work_block_ticks = whole(clock.ticks(scale * policy::kWorkBlockNs));
    series.control_block_ticks = whole(clock.ticks(scale * policy::kControlBlockNs));
  }
  return series;
}

instruments::SeriesPlan stamped_series_plan(const instruments::Clock& clock, const Shape& shape) {
  instruments::SeriesPlan series = series_plan(clock, shape, 0);
  series.ticks = whole(ticks_of(policy::kStamped, clock));
  return series;
}

}  // namespace probes
