#include "probes/collect/observed_job.hpp"

#include <fmt/format.h>

#include "probes/collect/launch.hpp"
#include "probes/estimate/series.hpp"
#include "probes/instruments/process/fresh_copy.hpp"

namespace probes {
namespace {

ObservedWorker run_observer(const Job& job, std::chrono::nanoseconds length, std::size_t turn) {
  const std::vector<std::filesystem::path> programs = job.subject->programs(Probe::none);
  ObservedWorker worker;
  std::string output;
  worker.distance = distance_around(job, [&] {
    output = worker_output(job, fresh_copy(programs[turn % programs.size()]),
                           {"mode=observe", fmt::format("ns={}", length.count())});
  });
  const protocol::Records records(output);
  for (const protocol::Number& latency : records.all(protocol::kLatencies)) {
    worker.latencies_ns.push_back(latency.value);
  }
  if (const auto moves = records.number(protocol::kMoves)) {
    worker.moves = Moves{*moves, records.one(protocol::kUnits).value};
  }
  worker.intruded = is_intruded(records.one(protocol::kObservedStretch), job.cpus.size());
  return worker;
}

// On the same CPUs as the job.
Job job_of(const workloads::Stage& stage, Job job) {
  if (!stage.runtime.empty()) {
    const std::shared_ptr<Subject> subject = subjects_of(stage.runtime, job.subject->arch(), {}).front();
    subject->prepare({});
    job.subject = subject;
  }
  job.scenario = workloads::find_scenario(job.subject->runtime().name, stage.scenario);
  job.sizes.goroutines = job.scenario->goroutines.usual;
  return job;
}

}  // namespace

Observables observables_of(const Job& job) {
  Observables observables{.moves = job.sizes.procs > 1};
  if (const std::optional<workloads::Latency>& latency = job.scenario->latency) {
    observables.latency = true;
    observables.paced = latency->paced;
    if (latency->pause) observables.pause_ns = static_cast<double>(latency->pause->count());
    for (const workloads::Stage& stage : latency->stages) {
      observables.stages.push_back(results::metric_named(stage.metric));
    }
  }
  return observables;
}

ObservedJob::ObservedJob(const Job& job, const Budget& budget)
    : job_(job), budget_(budget), observations_{observables_of(job), {}, {}} {
  const auto stages = job.scenario->latency.value_or(workloads::Latency()).stages;
  for (std::size_t stage = 0; stage + 1 < stages.size(); ++stage)
    stage_jobs_.push_back(job_of(stages[stage], job));
  observations_.stages.resize(stage_jobs_.size());
}

bool ObservedJob::take_turn() {
  const std::optional<std::chrono::nanoseconds> length = observations_.next_length(budget_, spent_);
  if (!length) return false;
  const auto start = std::chrono::steady_clock::now();
  const std::size_t turn = observations_.workers.size();
  observations_.workers.push_back(run_observer(job_, *length, turn));
  for (std::size_t stage = 0; stage < stage_jobs_.size(); ++stage) {
    observations_.stages[stage].push_back(run_observer(stage_jobs_[stage], policy::kShortObservation, turn));
  }
  spent_ += std::chrono::steady_clock::now() - start;
  return true;
}

}  // namespace probes
