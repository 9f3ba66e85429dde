#include "probes/estimate/alone.hpp"

#include <algorithm>
#include <cmath>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {
namespace {

using results::Unit;

struct SpanSum {
  double time = 0;
  double kept = 0;
  double seen = 0;
};

struct Samples {
  std::vector<double> times;
  std::vector<std::size_t> link_orders;
};

Samples samples_of(std::span<const StampedWorker> workers, const Conditions& conditions, Phase phase,
                   Unit unit) {
  Samples samples;
  for (const StampedWorker& worker : workers) {
    if (const std::optional<double> time = alone_of(worker, conditions, unit)[phase]) {
      samples.times.push_back(*time);
      samples.link_orders.push_back(worker.link_order);
    }
  }
  return samples;
}

// Interruptions are trimmed away by the batch, since a few dozen spans give a mean that is finer than the
// step.
std::optional<double> zero_error_of(const StampedWorker& worker, const Conditions& conditions) {
  std::vector<double> errors;
  for (const Series::Entry& entry : conditions.filter.usual(worker.series.entries(), 0)) {
    const instruments::SpanTotal& known = worker.batches.at(entry.row).spans[SPAN_TOUCH];
    const instruments::SpanTotal& empty = worker.batches[entry.row].spans[SPAN_EMPTY];
    if (known.kept == 0 || empty.kept == 0) continue;
    const double ticks = 1.0 * known.ticks / known.kept - 1.0 * empty.ticks / empty.kept;
    errors.push_back(ticks / entry.ticks_per_cycle - ZERO_CHECK_CYCLES);
  }
  return errors.empty() ? std::nullopt : std::optional(results::trimmed_mean(errors, policy::kTrim));
}

}  // namespace

AloneByPhase alone_of(const StampedWorker& worker, const Conditions& conditions, Unit unit, int lengthened) {
  std::vector<Series::Entry> alike;
  std::ranges::copy_if(worker.series.entries(), std::back_inserter(alike), [&](const Series::Entry& entry) {
    return worker.batches.at(entry.row).lengthened == lengthened;
  });
  std::array<SpanSum, SPAN_COUNT> sums;
  double units = 0;
  for (const Series::Entry& entry : conditions.filter.usual(alike, policy::kTrim)) {
    units += entry.units;
    for (int span = 0; span < SPAN_COUNT; ++span) {
      const instruments::SpanTotal& total = worker.batches[entry.row].spans[span];
      sums[span].time += entry.in(unit, total.ticks, conditions.clock);
      sums[span].kept += total.kept;
      sums[span].seen += total.seen;
    }
  }
  AloneByPhase alone;
  const SpanSum& empty = sums[SPAN_EMPTY];
  for (int phase = 0; phase < kPartCount; ++phase) {
    if (const SpanSum& sum = sums[span_of(Phase(phase))]; sum.kept > 0 && empty.kept > 0) {
      alone[phase] = (sum.time / sum.kept - empty.time / empty.kept) * sum.seen / units;
    }
  }
  return alone;
}

bool has_enough(std::span<const StampedWorker> workers, const Conditions& conditions) {
  return has_enough(samples_of(workers, conditions, kGToG0, Unit::ns).times.size(), workers.size());
}

std::optional<KnownAnswers> KnownAnswers::of(std::span<const StampedWorker> workers,
                                             const Conditions& conditions) {
  // Each worker is compared with itself, so that its address layout cancels.
  std::array<std::array<std::vector<double>, kPhases>, kPhases> samples;
  std::vector<double> zero_errors;
  for (const StampedWorker& worker : workers) {
    if (const auto error = zero_error_of(worker, conditions)) zero_errors.push_back(*error);
    const AloneByPhase shorter = alone_of(worker, conditions, Unit::cycles);
    for (int lengthened = 0; lengthened < kPhases; ++lengthened) {
      const AloneByPhase longer = alone_of(worker, conditions, Unit::cycles, span_of(Phase(lengthened)));
      for (int phase = 0; phase < kPhases; ++phase) {
        if (shorter[phase] && longer[phase]) {
          samples[lengthened][phase].push_back(longer[phase].value_or(0) - shorter[phase].value_or(0));
        }
      }
    }
  }
  Moves moves{};
  for (int lengthened = 0; lengthened < kPhases; ++lengthened) {
    for (int phase = 0; phase < kPhases; ++phase) {
      if (samples[lengthened][phase].size() < policy::kFewWorkers) return std::nullopt;
      moves[lengthened][phase] = results::trimmed_mean(samples[lengthened][phase], policy::kTrim);
    }
  }
  if (zero_errors.empty()) return KnownAnswers(moves);
  return KnownAnswers(moves, results::trimmed_mean(zero_errors, policy::kTrim));
}

bool KnownAnswers::is_right(int lengthened, int phase) const {
  if (lengthened != phase) return std::abs(moved(lengthened, phase)) <= policy::kMostCrossTalk;
  return std::abs(moved(phase, phase) / instruments::stamps::kAddedCycles - 1) <= policy::kMostGainError;
}

bool KnownAnswers::passed() const {
  for (int lengthened = 0; lengthened < kPhases; ++lengthened) {
    for (int phase = 0; phase < kPhases; ++phase) {
      if (!is_right(lengthened, phase)) return false;
    }
  }
  return true;
}

double KnownAnswers::error(Phase phase, double cycles) const {
  const int like = std::min<int>(phase, kOutside);  // touch and idle are ordinary code, as outside is
  double cross_talk = 0;
  for (int lengthened = 0; lengthened < kPhases; ++lengthened) {
    if (lengthened != like) cross_talk = std::max(cross_talk, std::abs(moved(lengthened, like)));
  }
  return std::abs(zero_error_.value_or(0)) + cross_talk +
         std::abs(cycles * (moved(like, like) / instruments::stamps::kAddedCycles - 1));
}

Reading alone_reading(std::span<const StampedWorker> workers, const Conditions& conditions,
                      const std::optional<KnownAnswers>& answers, Phase phase, const Metric& metric) {
  const bool one_thread =
      std::ranges::all_of(workers, [](const auto& worker) { return worker.threads <= 1; });
  if (workers.empty()) return Reading::unavailable("the other workers used up --max-time; try a longer one");
  if (!one_thread && (phase == kSchedule || phase == kOutside)) {
    return Reading::unavailable(
        "with several threads, this phase's spans run on between batches and hold waits");
  }
  Samples samples = samples_of(workers, conditions, phase, metric.unit);
  const bool quiet = answers && has_enough(samples.times.size(), workers.size());
  if (samples.times.size() < 2) samples = samples_of(workers, {conditions.clock, {}}, phase, metric.unit);
  if (samples.times.empty()) return Reading::unavailable("no stamp fell in this phase");

  const instruments::Clock& clock = conditions.clock;
  const double cycle = metric.unit == Unit::cycles ? 1 : clock.ns(clock.ticks_per_add);
  const double step = cycle * clock.step_ticks / clock.ticks_per_add;
  results::Estimate estimate = estimate_across_workers(samples.times, samples.link_orders);
  const double scatter = margin_of(estimate);
  // Rounding is chance in each worker, and does not go by the quarter or the link order.
  const double rounding = margin_of(results::trimmed_estimate(samples.times, policy::kTrim));
  if (estimate.value <= scatter ||
      (quiet && estimate.value < step && rounding > policy::kWidestBelowStep * estimate.value)) {
    return Reading::unresolved("the phase is too short to tell from the clock's own cost and rounding");
  }
  if (answers && estimate.high) {
    const double margin = scatter + cycle * answers->error(phase, estimate.value / cycle);
    estimate = {estimate.value, estimate.value - margin, estimate.value + margin};
  }
  const Reading reading = Reading::measured(metric, estimate, std::move(samples.times));
  return quiet ? reading : reading.disturbed(kNotQuiet);
}

}  // namespace probes
