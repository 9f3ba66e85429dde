// The total: short batches of the probe-free path, in many fresh processes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "probes/collect/launch.hpp"
#include "probes/estimate/figure.hpp"
#include "probes/estimate/quiet.hpp"
#include "probes/instruments/clock/clock.hpp"
#include "probes/instruments/sampler/sampler.hpp"
#include "probes/plan/job.hpp"

namespace probes {

// Sizes batches and gauges so that the counter's step is a small part of each.
instruments::BatchPlan batch_plan(const instruments::Clock& clock, std::uint64_t procs);

// The worker's arguments for a series of about 12 ms, longer where the batches are.
std::vector<std::string> series_arguments(const instruments::Clock& clock,
                                          const instruments::BatchPlan& plan);
Series series_of(const protocol::Records& records, const protocol::Table<instruments::Batch>& table,
                 const instruments::BatchPlan& plan);

// Until a floor has been found, no batch is quiet.
Filter filter_for(const Job& job, std::optional<double> floor);

struct TimedWorker {
  Series timed;
  Series spare;  // gauges with no work between them
  Series sampled;
  std::vector<instruments::Sample> samples;
  int sampler_error = 0;
  std::optional<double> late_ns;  // in all
  std::optional<double> resident_bytes;
};

TimedWorker run_timed_worker(const Job& job, const instruments::Clock& clock, bool with_samples,
                             const std::filesystem::path& program);

// The cost of a unit of work, one number for each worker that kept enough batches.
struct Totals {
  std::vector<double> ns;
  std::vector<double> cycles;
  std::size_t kept_batches = 0;
  std::size_t batches = 0;
};
Totals totals_of(std::span<const TimedWorker> workers, const instruments::Clock& clock, const Filter& filter);

// unfiltered_ns and, where the scenario has timers, late_ns.
std::vector<Figure> unfiltered_figures(std::span<const TimedWorker> workers, const instruments::Clock& clock);

// What each goroutine adds to the memory of the scenario's smallest size, where enough are added to tell.
std::optional<Figure> resident_figure(const Job& job, std::span<const TimedWorker> workers);

}  // namespace probes
