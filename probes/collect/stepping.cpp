#include "probes/collect/stepping.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probes/collect/stepped_worker.hpp"
#include "probes/estimate/periods.hpp"
#include "probes/estimate/policy.hpp"
#include "probes/instruments/clock/batches.hpp"
#include "probes/instruments/stepper/tracee.hpp"

namespace probes {
namespace {

using instruments::CannotStep;
using instruments::kTrackingPeriod;

constexpr const char* kTooLong = "a round has too many instructions to step; try a smaller size";

// The difference between two segments leaves out what it costs to start and end one.
std::vector<Stretch> differences(SteppedWorker& worker, int segments) {
  std::vector<Stretch> stretches;
  std::optional<Stretch> shorter = worker.next_segment();
  for (int segment = 1; segment < segments; ++segment) {
    const std::optional<Stretch> longer = worker.next_segment();
    if (!shorter || !longer) {
      throw CannotStep(kTooLong);
    }
    Stretch& difference = stretches.emplace_back(*longer);
    for (const auto& [path, times] : *shorter) {
      difference[path] -= times;
    }
    shorter = longer;
  }
  return stretches;
}

Stepped step_rounds(const Job& job) {
  constexpr int kSegments = policy::kFewestWorkers + 1;  // each difference stands in for a worker
  SteppedWorker worker(job, kTrackingPeriod, kSegments);
  Stepped stepped{{}, differences(worker, kSegments), static_cast<double>(worker.units())};
  stepped.paths = std::move(worker).paths();
  return stepped;
}

Stretch stretch_of(std::span<const std::uint32_t> switches) {
  Stretch stretch;
  for (const std::uint32_t path : switches) {
    ++stretch[path];
  }
  return stretch;
}

// Where no period fits the budget, the mean is taken over whole multiples of the goroutines, with an
// interval.
Stepped in_blocks(std::span<const std::uint32_t> switches, std::uint64_t goroutines) {
  const std::size_t turns = switches.size() / goroutines;
  const std::size_t blocks = std::min(turns, policy::kGroups);
  if (blocks < 2) {
    throw CannotStep(kTooLong);
  }
  const std::size_t length = turns / blocks * goroutines;
  Stepped stepped{{}, {}, static_cast<double>(length)};
  for (std::size_t block = 0; block < blocks; ++block) {
    stepped.stretches.push_back(stretch_of(switches.last((block + 1) * length).first(length)));
  }
  return stepped;
}

Stepped step_switches(const Job& job) {
  SteppedWorker worker(job, 0, 0);
  std::size_t least_length = kTrackingPeriod * job.sizes.goroutines + policy::kLeastSteppedSwitches;
  std::vector<std::uint32_t> switches;
  std::optional<std::size_t> period;
  std::size_t searched = 0;
  for (std::optional<std::uint32_t> next; !period && (next = worker.next_switch());) {
    switches.push_back(*next);
    if (worker.is_fast() && worker.executed() < policy::kLeastFastSteps) {
      least_length = std::max(least_length, switches.size());
    } else if (switches.size() > searched + searched / 100) {  // a search is too slow for every switch
      searched = switches.size();
      period = period_of(switches, least_length);
    }
  }
  Stepped stepped =
      period ? Stepped{{}, {stretch_of(std::span(switches).last(*period))}, static_cast<double>(*period)}
             : in_blocks(switches, job.sizes.goroutines);
  stepped.paths = std::move(worker).paths();
  return stepped;
}

Stepped step(const Job& job) {
  if (job.sizes.procs > 1 || job.scenario->timing_dependent) {
    throw CannotStep("the path depends on the clock or on other threads, and stepping would change it");
  }
  if (job.sizes.goroutines > policy::kMostSteppedGoroutines) {
    throw CannotStep(fmt::format("stepping whole rounds takes too long above {} goroutines",
                                 policy::kMostSteppedGoroutines));
  }
  if (!job.has_phases()) {
    return step_rounds(job);
  }
  Stepped stepped = step_switches(job);
  if (job.scenario->per != "switch") {
    stepped.units /= switches_per_unit(job, kTrackingPeriod);
  }
  return stepped;
}

template <typename Make>
Figures each_count(const Job& job, Make make) {
  Figures figures;
  const auto add_both = [&](Phase phase) {
    figures.push_back(make(phase, metrics::instructions));
    figures.push_back(make(phase, metrics::locked_ops));
  };
  add_both(kTotal);
  for (int phase = 0; job.has_phases() && phase <= (job.sizes.working_set > 0 ? kTouch : kOutside); ++phase) {
    add_both(Phase(phase));
  }
  if (job.has_phases() && job.subject->marks_lr_moves()) {
    figures.push_back(make(kLrSave, metrics::instructions));
  }
  return figures;
}

}  // namespace

Figures count_instructions(const Job& job) {
  Stepped stepped;
  try {
    stepped = step(job);
  } catch (const CannotStep& error) {
    return each_count(job, [&](Phase phase, const Metric& metric) {
      return Figure(phase, metric, "stepped", Reading::unavailable(error.what()));
    });
  }
  WorkerCode& code = WorkerCode::of(job);
  const std::vector<Site> sites = sites_of(stepped, code.borders());
  Figures figures = each_count(job, [&](Phase phase, const Metric& metric) {
    return count_figure(stepped, sites, code.borders(), phase, metric);
  });
  figures.front().calls = counted_calls(stepped, sites, code.call_tree(job));
  return figures;
}

std::optional<std::string> stepping_problem(const Job& job) {
  try {
    SteppedWorker(job, 0, 0).next_switch();
    return std::nullopt;
  } catch (const CannotStep& error) {
    return error.what();
  }
}

double switches_per_unit(const Job& job, std::uint64_t rounds) {
  SteppedWorker worker(job, rounds, 2);
  const Stretch stretch = differences(worker, 2).front();
  return static_cast<double>(worker.switches_in(stretch)) / static_cast<double>(worker.units());
}

}  // namespace probes
