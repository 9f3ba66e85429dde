#include "probes/collect/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "probes/collect/observations.hpp"
#include "probes/collect/timing.hpp"
#include "probes/collect/worker_code.hpp"
#include "probes/estimate/policy.hpp"

namespace probes {
namespace {

instruments::SamplingPlan plan_for(const Job& job, const instruments::Clock& clock) {
  if (!job.has_phases()) return {};
  const workloads::Sizes& sizes = job.sizes;
  const bool every_thread = shape_of(job).idles() || job.scenario->timing_dependent;
  const double period_ns = std::max({every_thread ? policy::kSleepersPeriodNs : policy::kSamplePeriodNs,
                                     policy::kSamplePeriodInSignals * clock.ns(clock.signal_ticks),
                                     policy::kSamplePeriodNsAGoroutine * sizes.goroutines});
  // Room for the samples of two rounds, however large.
  const std::uint64_t most = 2048 * sizes.procs + sizes.goroutines * (1 + sizes.working_set / 2048) / 2;
  return {static_cast<std::uint64_t>(period_ns), std::min<std::uint64_t>(most, 1 << 18),
          every_thread ? 1U : 0U,
          every_thread ? static_cast<std::uint64_t>(clock.ticks(policy::kIdlingStretchNs)) : 0};
}

}  // namespace

Sampling::Sampling(const Job& job, const instruments::Clock& clock)
    : job_(job), clock_(clock), plan_(plan_for(job, clock)) {}

std::vector<std::string> Sampling::arguments() const {
  std::vector<std::string> arguments;
  protocol::add_arguments(arguments, protocol::kSamplingPlan, plan_);
  return arguments;
}

SampledWorker Sampling::worker_of(const protocol::Records& records, const std::filesystem::path& program) {
  SampledWorker worker{series_of(records, protocol::kSampled, clock_, job_.cpus.size())};
  if (!job_.has_phases()) return worker;
  WorkerCode& code = WorkerCode::of(job_);
  if (!code.borders().found()) worker.problem = kNoBorders;
  if (const auto error = records.number(protocol::kSamplerError)) {
    worker.problem = fmt::format("no timer for sampling ({}); check ulimit -i", std::strerror(*error));
  }
  const std::vector<protocol::Caller> callers = records.all(protocol::kCallers);
  auto caller = callers.begin();
  LinkOrder& order = code.link_order(program);
  for (const instruments::Sample& sample : records.all(protocol::kSamples)) {
    std::vector<std::uint64_t> returns;
    for (; caller != callers.end() && caller->sample == worker.samples.size(); ++caller) {
      returns.push_back(order.in_first(caller->address - 1) + 1);
    }
    const auto [known, added] = known_.try_emplace(
        code.stack_of(order.in_first(sample.pc), order.in_first(sample.top - 1) + 1, returns));
    if (added) {
      known->second = {.phase = code.borders().phase_of(known->first), .stack = stacks_.size()};
      known->second.spinning = known->second.phase == kSchedule && code.is_spinning(known->first);
      stacks_.push_back(known->first);
    }
    SampledWorker::Sample& named = worker.samples.emplace_back(known->second);
    named.batch = sample.batch;
    named.thread = sample.thread;
    named.asleep = sample.asleep != 0 && plan_.every_thread != 0;
  }
  // A batch that was sampled only in part would give the shares of its beginning.
  if (worker.samples.size() == plan_.most_samples) {
    const std::uint64_t cut_short = worker.samples.back().batch;
    std::erase_if(worker.samples, [&](const auto& sample) { return sample.batch == cut_short; });
  }
  return worker;
}

results::FunctionCalls Sampling::with_samples(results::FunctionCalls calls, const SampledTime& time) const {
  if (stacks_.empty()) return calls;
  CallTree tree = WorkerCode::of(job_).call_tree(job_, std::move(calls));
  time.add_to(tree, stacks_);
  return std::move(tree).calls();
}

}  // namespace probes
