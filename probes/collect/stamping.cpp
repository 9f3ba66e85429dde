#include "probes/collect/stamping.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "probes/collect/timing.hpp"

namespace probes {
namespace {

struct SpanSum {
  double ticks = 0;
  double cycles = 0;
  double kept = 0;
  double seen = 0;
};

void add_worker(AloneByPhase& alone, const StampedWorker& worker, std::span<const std::size_t> kept,
                const instruments::Clock& clock) {
  std::array<SpanSum, SPAN_COUNT> sums;
  double units = 0;
  for (const std::size_t index : kept) {
    const Series::Entry& entry = worker.series.entries()[index];
    units += entry.units;
    for (int span = 0; span < SPAN_COUNT; ++span) {
      const instruments::SpanTotal& total = worker.batches[index].spans[span];
      sums[span].ticks += total.ticks;
      sums[span].cycles += total.ticks / entry.ticks_per_cycle;
      sums[span].kept += total.kept;
      sums[span].seen += total.seen;
    }
  }
  const SpanSum& empty = sums[SPAN_EMPTY];
  for (int phase = 0; phase < kPartCount; ++phase) {
    const SpanSum& sum = sums[span_of(Phase(phase))];
    if (sum.kept > 0 && empty.kept > 0 && units > 0) {
      const double spans_a_unit = sum.seen / units;
      alone[phase].ns.push_back(clock.ns(sum.ticks / sum.kept - empty.ticks / empty.kept) * spans_a_unit);
      alone[phase].cycles.push_back((sum.cycles / sum.kept - empty.cycles / empty.kept) * spans_a_unit);
    }
  }
}

}  // namespace

StampedWorker run_stamped_worker(const Job& job, const instruments::Clock& clock, bool known_answer) {
  instruments::BatchPlan plan = batch_plan(clock, job.sizes.procs);
  plan.batch_ticks *= 2;  // stamps slow the loop, and a batch must still hold many switches
  std::vector<std::string> arguments = series_arguments(clock, plan);
  // Several cache and TLB misses fit in this, and no interrupt does.
  const double interrupted = clock.ticks(2000) + 4 * std::max(clock.read_ticks, clock.step_ticks);
  arguments.push_back(fmt::format("interrupted_ticks={}", std::llround(interrupted)));
  arguments.push_back(fmt::format("known_answer={:d}", known_answer));
  const protocol::Records records =
      run_worker(job, job.program(known_answer ? Probe::known_answer : Probe::stamps), arguments);

  StampedWorker worker{
      series_of(records, protocol::kBatches, plan), {}, records.one(protocol::kThreadsThatSwitched).value};
  for (const auto [span] : records.all(protocol::kLengthened))
    worker.batches.push_back({static_cast<int>(span), {}});
  for (const protocol::Span& row : records.all(protocol::kSpans)) {
    worker.batches.at(row.batch).spans.at(row.span) = {row.ticks, row.kept, row.seen};
  }
  if (worker.batches.size() != worker.series.entries().size()) {
    throw std::runtime_error("a stamped worker's spans do not match its batches");
  }
  return worker;
}

AloneByPhase alone_of(std::span<const StampedWorker> workers, const instruments::Clock& clock,
                      const Filter& filter, int lengthened) {
  AloneByPhase alone;
  for (const StampedWorker& worker : workers) {
    std::vector<std::size_t> alike;
    for (std::size_t index = 0; index < worker.batches.size(); ++index) {
      if (worker.batches[index].lengthened == lengthened) {
        alike.push_back(index);
      }
    }
    if (const auto kept = filter.kept(worker.series, alike); is_enough(kept.size(), alike.size())) {
      add_worker(alone, worker, kept, clock);
    }
  }
  return alone;
}

Figure alone_figure(Phase phase, const Metric& metric, std::vector<double> samples, double step) {
  const results::Estimate estimate = estimate_across_workers(samples);
  if (estimate.low.value_or(estimate.value) <=
      (estimate.value < step ? 0.93 * std::abs(estimate.value) : 0)) {
    return {phase, metric, "stamped",
            Reading::unresolved("the phase is too short to tell from the clock's own cost and rounding")};
  }
  return {phase, metric, "stamped", Reading::measured(metric, estimate, std::move(samples))};
}

}  // namespace probes
