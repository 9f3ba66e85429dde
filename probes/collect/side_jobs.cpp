#include "probes/collect/side_jobs.hpp"

#include <algorithm>

#include "probes/collect/launch.hpp"
#include "probes/collect/observations.hpp"
#include "probes/collect/timing.hpp"
#include "probes/estimate/memory.hpp"

namespace probes {
namespace {

Job with_scenario(Job job, std::string_view name) {
  job.scenario = workloads::find_scenario(job.subject->runtime().name, name);
  job.sizes = {job.scenario->goroutines.usual, 1, 0, 0};
  job.spare_cpus.insert(job.spare_cpus.end(), job.cpus.begin() + 1, job.cpus.end());
  job.cpus.resize(1);
  return job;
}

std::vector<double> resident_bytes_at(Job job, std::uint64_t goroutines) {
  job.sizes.goroutines = goroutines;
  std::vector<double> bytes;
  for (std::size_t worker = 0; worker < policy::kFewestWorkers; ++worker) {
    const protocol::Records records = run_worker(job, job.program(Probe::none), {"mode=run", "rounds=0"});
    if (const auto held = records.number(protocol::kResidentBytes)) bytes.push_back(*held);
  }
  return bytes;
}

}  // namespace

std::vector<StampedWorker> run_known_answers(const Job& job, Bench& bench, const Budget& budget) {
  return TimedJob(with_scenario(job, "chan-pingpong"), bench, budget).run_known_answers();
}

std::vector<LrLayout> run_lr_layouts(const Job& job, Bench& bench) {
  const Job bare = with_scenario(job, "bare");
  const auto run = [&](std::vector<TimedWorker>& workers, const std::filesystem::path& program) {
    const protocol::Records records(run_timed_worker(bare, bench.clock, {program}));
    bench.floor.add(workers.emplace_back(timed_worker_of(records, bench.clock, 1)).series.checks());
  };
  const auto programs = job.subject->lr_programs();
  std::vector<LrLayout> layouts(programs.size());
  for (std::size_t turn = 0; turn < policy::kFewWorkers; ++turn) {
    for (std::size_t layout = 0; layout < programs.size(); ++layout) {
      run(layouts[layout].with, programs[layout].first);
      run(layouts[layout].without, programs[layout].second);
    }
  }
  return layouts;
}

std::optional<Figure> weigh_goroutines(const Job& job, std::span<const double> own_bytes) {
  workloads::Sizes one_more = job.sizes;
  ++one_more.goroutines;
  const std::optional<Weighing> sizes =
      weighing_for(job.sizes.goroutines, job.scenario->goroutines.least,
                   job.scenario->memory(one_more) - job.scenario->memory(job.sizes));
  if (!sizes) return std::nullopt;
  const std::vector<double> more = sizes->more == job.sizes.goroutines
                                       ? std::vector(own_bytes.begin(), own_bytes.end())
                                       : resident_bytes_at(job, sizes->more);
  return resident_figure(*sizes, resident_bytes_at(job, sizes->fewer), more);
}

}  // namespace probes
