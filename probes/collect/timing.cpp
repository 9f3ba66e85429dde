#include "probes/collect/timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace probes {
namespace {

using instruments::BatchPlan;
using instruments::Clock;

std::uint64_t whole(double value) { return std::max<std::uint64_t>(1, std::llround(value)); }

double series_ticks(const Clock& clock, const BatchPlan& plan) {
  return std::max(clock.ticks(12e6), 8.0 * plan.batch_ticks);
}

// Signals that came as fast as they are handled would leave the workload no time at all.
std::uint64_t sample_period_ns(const Clock& clock) {
  return whole(std::max(15e3, 2.5 * clock.ns(clock.signal_ticks)));
}

// Room for the samples of two rounds, however large.
std::uint64_t most_samples(const workloads::Sizes& sizes) {
  return std::min<std::uint64_t>(1 << 20,
                                 4096 * sizes.procs + sizes.goroutines * (1 + sizes.working_set / 512) / 8);
}

double sum_of(std::span<const Series::Entry> entries, double Series::Entry::*member) {
  return std::transform_reduce(entries.begin(), entries.end(), 0.0, std::plus(), std::mem_fn(member));
}

}  // namespace

BatchPlan batch_plan(const Clock& clock, std::uint64_t procs) {
  const auto at_least = [&](double ns, double steps) {
    return std::max(clock.ticks(ns), steps * clock.step_ticks);
  };
  // Other Ps fall asleep during a gauge, and waking them must be a small part of a batch.
  return {whole(at_least(procs > 1 ? 2e6 : 15e3, 1000)),
          whole(at_least(4e3, 400) / (clock.ticks_per_add * instruments::kAddsPerTurn)),
          whole(at_least(2e3, 200) / (clock.ticks_per_nop * instruments::kNopsPerTurn)),
          whole(at_least(50, 8) / clock.ticks_per_add)};
}

std::vector<std::string> series_arguments(const Clock& clock, const BatchPlan& plan) {
  std::vector<std::string> arguments = {fmt::format("ticks={}", whole(series_ticks(clock, plan)))};
  protocol::add_arguments(arguments, protocol::kBatchPlan, plan);
  return arguments;
}

Series series_of(const protocol::Records& records, const protocol::Table<instruments::Batch>& table,
                 const BatchPlan& plan) {
  return {records.all(table), plan};
}

Filter filter_for(const Job& job, std::optional<double> floor) {
  // The check sees one core at one moment. That says little of a wait, and the job's own Ps can fail it.
  if (job.sizes.procs > 1 || job.scenario->waits) {
    return {};
  }
  return {floor.value_or(0), !job.scenario->timing_dependent};
}

TimedWorker run_timed_worker(const Job& job, const Clock& clock, bool with_samples,
                             const std::filesystem::path& program) {
  const BatchPlan plan = batch_plan(clock, job.sizes.procs);
  std::vector<std::string> arguments = series_arguments(clock, plan);
  // The sampled series comes first, with or without samples, because for a program's first 10 ms or so sysmon
  // wakes every 20 µs. That is no lasting cost.
  arguments.insert(arguments.end(),
                   {"mode=time", fmt::format("sampled_ticks={}", whole(1.5 * series_ticks(clock, plan))),
                    fmt::format("sample_period_ns={}", with_samples ? sample_period_ns(clock) : 0),
                    fmt::format("most_samples={}", most_samples(job.sizes))});
  const protocol::Records records = run_worker(job, program, arguments);

  TimedWorker worker;
  worker.timed = series_of(records, protocol::kBatches, plan);
  worker.spare = series_of(records, protocol::kSpareBatches, plan);
  worker.sampled = series_of(records, protocol::kSampledBatches, plan);
  if (sum_of(worker.timed.entries(), &Series::Entry::units) == 0) {
    throw std::runtime_error(fmt::format("the worker for {} counted no work", job.description()));
  }
  worker.samples = records.all(protocol::kSamples);
  // A batch that was sampled only in part would give the shares of its beginning.
  if (worker.samples.size() == most_samples(job.sizes)) {
    const std::uint64_t cut_short = worker.samples.back().batch;
    std::erase_if(worker.samples,
                  [&](const instruments::Sample& sample) { return sample.batch == cut_short; });
  }
  worker.sampler_error = static_cast<int>(records.number(protocol::kSamplerError).value_or(0));
  worker.late_ns = records.number(protocol::kLateNs);
  worker.resident_bytes = records.number(protocol::kResidentBytes);
  return worker;
}

Totals totals_of(std::span<const TimedWorker> workers, const Clock& clock, const Filter& filter) {
  Totals totals;
  for (const TimedWorker& worker : workers) {
    const std::vector<std::size_t> kept = filter.kept(worker.timed);
    double ticks = 0;
    double cycles = 0;
    double units = 0;
    for (const std::size_t index : kept) {
      const Series::Entry& entry = worker.timed.entries()[index];
      ticks += entry.ticks;
      cycles += entry.ticks / entry.ticks_per_cycle;
      units += entry.units;
    }
    totals.batches += worker.timed.entries().size();
    if (is_enough(kept.size(), worker.timed.entries().size()) && units > 0) {
      totals.kept_batches += kept.size();
      totals.ns.push_back(clock.ns(ticks) / units);
      totals.cycles.push_back(cycles / units);
    }
  }
  return totals;
}

std::vector<Figure> unfiltered_figures(std::span<const TimedWorker> workers, const Clock& clock) {
  std::vector<double> ns;
  std::vector<double> late;
  for (const TimedWorker& worker : workers) {
    const std::span entries(worker.timed.entries());
    const double units = sum_of(entries, &Series::Entry::units);
    ns.push_back(clock.ns(sum_of(entries, &Series::Entry::ticks)) / units);
    if (worker.late_ns) {
      late.push_back(*worker.late_ns / units);
    }
  }
  std::vector<Figure> figures = {
      Figure(kTotal, metrics::unfiltered_ns, "timed",
             Reading::measured(metrics::unfiltered_ns, results::mean_estimate(ns), ns))};
  if (!late.empty()) {
    figures.push_back(Figure(kTotal, metrics::late_ns, "timed",
                             Reading::measured(metrics::late_ns, results::trimmed_estimate(late), late)));
  }
  return figures;
}

std::optional<Figure> resident_figure(const Job& job, std::span<const TimedWorker> workers) {
  // With fewer, the pages by which any two processes differ would outweigh the goroutines.
  constexpr std::uint64_t kFewestAdded = 50;
  Job smallest = job;
  smallest.sizes.goroutines = job.scenario->goroutines.least;
  const std::uint64_t added = job.sizes.goroutines - smallest.sizes.goroutines;
  if (added < kFewestAdded) {
    return std::nullopt;
  }
  const std::optional<double> base = run_worker(smallest, job.program(Probe::none), {"mode=run", "rounds=4"})
                                         .number(protocol::kResidentBytes);
  std::vector<double> bytes;
  for (const TimedWorker& worker : workers) {
    if (base && worker.resident_bytes) {
      bytes.push_back((*worker.resident_bytes - *base) / added);
    }
  }
  if (bytes.empty()) {
    return Figure(kTotal, metrics::resident_bytes, "resident",
                  Reading::unavailable("/proc/self/status gives no RssAnon"));
  }
  return Figure(kTotal, metrics::resident_bytes, "resident",
                Reading::measured(metrics::resident_bytes, results::mean_estimate(bytes), bytes));
}

}  // namespace probes
