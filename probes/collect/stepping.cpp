#include "probes/collect/stepping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "probes/collect/stepped_worker.hpp"
#include "probes/instruments/stepper/tracee.hpp"

namespace probes {
namespace {

using instruments::CannotStep;

// The budget of instructions would not last for two rounds of more.
constexpr std::uint64_t kMostGoroutines = 500;
constexpr std::string_view kTooLong = "a round has too many instructions to step; try a smaller size";

// Equal stretches of the stream, and the units of work in each. One stretch is a whole period, and exact.
struct Observed {
  std::vector<Counts> stretches;
  double units = 0;
};

void require_repeatable(const Job& job) {
  if (job.sizes.procs > 1 || job.scenario->timing_dependent) {
    throw CannotStep("the path depends on the clock or on other threads, and stepping would change it");
  }
}

// Eight rounds take a goroutine through its 1-in-8 tracking. The difference between two segments leaves out
// what it costs to start and end one.
Observed observe_rounds(const Job& job, std::uint64_t rounds, int segments) {
  SteppedWorker worker(job, rounds, segments);
  Observed observed{{}, static_cast<double>(worker.units())};
  std::optional<Counts> shorter = worker.next_segment();
  for (int segment = 1; segment < segments; ++segment) {
    const std::optional<Counts> longer = worker.next_segment();
    if (!shorter || !longer) {
      throw CannotStep(std::string(kTooLong));
    }
    observed.stretches.push_back(*longer);
    observed.stretches.back() -= *shorter;
    shorter = longer;
  }
  if (std::ranges::adjacent_find(observed.stretches, std::not_equal_to()) == observed.stretches.end()) {
    observed.stretches.resize(1);
  }
  return observed;
}

Observed observe_switches(const Job& job) {
  SteppedWorker worker(job, 0, 0);
  std::vector<Counts> switches;
  while (const std::optional<Counts> next = worker.next_switch()) {
    switches.push_back(*next);
    if (const auto period = period_of(switches, 8 * job.sizes.goroutines + 128)) {
      return {{sum_of(std::span(switches).last(*period))}, static_cast<double>(*period)};
    }
  }
  // No period fits the budget, so take the mean over whole multiples of the goroutines, with an interval.
  const std::size_t turns = switches.size() / job.sizes.goroutines;
  const std::size_t blocks = std::min<std::size_t>(turns, 8);
  if (blocks < 2) {
    throw CannotStep(std::string(kTooLong));
  }
  const std::size_t length = turns / blocks * job.sizes.goroutines;
  Observed observed{{}, static_cast<double>(length)};
  for (std::size_t block = 0; block < blocks; ++block) {
    observed.stretches.push_back(sum_of(std::span(switches).last((block + 1) * length).first(length)));
  }
  return observed;
}

Observed observe(const Job& job) {
  require_repeatable(job);
  if (job.sizes.goroutines > kMostGoroutines) {
    throw CannotStep(
        fmt::format("stepping whole rounds takes too long above {} goroutines", kMostGoroutines));
  }
  if (!job.has_phases()) {
    return observe_rounds(job, 8, 4);
  }
  Observed observed = observe_switches(job);
  if (job.scenario->per != "switch") {
    observed.units /= switches_per_unit(job, 8);
  }
  return observed;
}

Figure figure_of(const Observed& observed, Phase phase, const Metric& metric,
                 const std::function<std::int64_t(const Counts&)>& count) {
  std::vector<double> values;
  for (const Counts& stretch : observed.stretches) {
    values.push_back(count(stretch) / observed.units);
  }
  if (values.size() == 1) {
    return {phase, metric, "stepped",
            Reading::measured(metric, {values.front(), values.front(), values.front()})};
  }
  return {phase, metric, "stepped-partial", Reading::measured(metric, results::mean_estimate(values))};
}

}  // namespace

std::vector<Figure> count_instructions(const Job& job) {
  Observed observed;
  std::string problem;
  try {
    observed = observe(job);
  } catch (const CannotStep& error) {
    problem = error.what();
  }
  std::vector<Figure> figures;
  const auto add = [&](Phase phase, const Metric& metric, auto count) {
    figures.push_back(problem.empty() ? figure_of(observed, phase, metric, count)
                                      : Figure(phase, metric, "stepped", Reading::unavailable(problem)));
  };
  const auto add_both = [&](Phase phase, int first, int end) {
    const auto sum = [=](const auto& counts) { return std::reduce(&counts[first], &counts[end - 1] + 1); };
    add(phase, metrics::instructions, [&](const Counts& counts) { return sum(counts.instructions); });
    add(phase, metrics::locked_ops, [&](const Counts& counts) { return sum(counts.locked); });
  };
  add_both(kTotal, 0, kPartCount);
  if (job.has_phases()) {
    for (int phase = 0; phase <= (job.sizes.working_set > 0 ? kTouch : kOutside); ++phase) {
      add_both(Phase(phase), phase, phase + 1);
    }
    if (job.subject->marks_lr_moves()) {
      add(kLrSave, metrics::instructions, [](const Counts& counts) { return counts.lr_moves; });
    }
  }
  return figures;
}

double switches_per_unit(const Job& job, std::uint64_t rounds) {
  const Observed observed = observe_rounds(job, rounds, 2);
  return observed.stretches.front().switches / observed.units;
}

}  // namespace probes
