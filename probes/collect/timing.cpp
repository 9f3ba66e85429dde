#include "probes/collect/timing.hpp"

#include <fmt/format.h>

#include <cmath>

#include "probes/collect/launch.hpp"
#include "probes/estimate/lengths.hpp"
#include "probes/estimate/policy.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/machine/topology.hpp"
#include "probes/instruments/process/fresh_copy.hpp"

namespace probes {
namespace {

std::string series_output(const Job& job, const std::filesystem::path& program,
                          const instruments::BatchPlan& plan, const instruments::SeriesPlan& series,
                          std::vector<std::string> arguments) {
  protocol::add_arguments(arguments, protocol::kBatchPlan, plan);
  protocol::add_arguments(arguments, protocol::kSeriesPlan, series);
  return protocol::text_of(protocol::kBatchPlan, {plan}) + worker_output(job, fresh_copy(program), arguments);
}

// It runs here, while no worker lives. In the worker, the runtime's own threads and timers would interrupt it
// too, and would pass for the machine.
std::string run_control(const Job& job, const instruments::Clock& clock, const Shape& shape, double long_ns) {
  if (long_ns == 0 || shape.waits) return "";
  instruments::pin_to(std::span(job.cpus).first(1));
  instruments::Accounts::cover(job.cpus);
  instruments::Control control;
  instruments::NoHooks none;
  instruments::RawSeries raw =
      run_series(batch_plan(clock, shape), control_plan(clock, shape, long_ns), control, none);
  for (instruments::Stretch& stretch : raw.stretches) stretch.is_control = 1;
  return protocol::text_of(protocol::kTimed.batches, raw.batches) +
         protocol::text_of(protocol::kTimed.stretches, raw.stretches);
}

}  // namespace

Shape shape_of(const Job& job) {
  const auto is_sibling = [&](int cpu) {
    return instruments::topology().pair_kind(job.cpus.front(), cpu) == instruments::kPairKinds.front();
  };
  return {.cpus = job.cpus.size(),
          .waits = job.scenario->waits,
          .shares_a_core = std::any_of(job.cpus.begin() + 1, job.cpus.end(), is_sibling),
          .touches = job.sizes.working_set > 0,
          .bytes = job.sizes.goroutines * (policy::kBytesATurn + job.sizes.working_set),
          .no_phases = job.scenario->no_phases,
          .no_stamps = job.subject->lacks(Probe::stamps).value_or(std::string(job.scenario->no_stamps))};
}

std::string run_timed_worker(const Job& job, const instruments::Clock& clock, const TimedOrder& order) {
  std::vector<std::string> arguments = order.sampling;
  arguments.emplace_back("mode=time");
  const Shape shape = shape_of(job);
  std::string output = protocol::text_of(protocol::kRole, {order.role});
  output += run_control(job, clock, shape, order.long_ns);
  output += series_output(job, order.program, batch_plan(clock, shape),
                          series_plan(clock, shape, order.rounds, order.long_ns), arguments);
  return output + run_control(job, clock, shape, order.long_ns);
}

std::string run_stamped_worker(const Job& job, const instruments::Clock& clock, Probe probe,
                               std::size_t link_order) {
  const double interrupted =
      clock.ticks(policy::kInterruptedSpanNs) + 4 * std::max(clock.read_ticks, clock.step_ticks);
  const Shape shape = shape_of(job);
  return series_output(job, job.subject->programs(probe).at(link_order), batch_plan(clock, shape, true),
                       stamped_series_plan(clock, shape),
                       {fmt::format("interrupted_ticks={}", std::llround(interrupted)),
                        fmt::format("known_answer={:d}", probe == Probe::known_answer)});
}

}  // namespace probes
