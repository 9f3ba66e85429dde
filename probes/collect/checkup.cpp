#include "probes/collect/checkup.hpp"

#include <fmt/format.h>

#include "probes/collect/observations.hpp"
#include "probes/collect/timed_job.hpp"
#include "probes/instruments/machine/machine.hpp"

namespace probes {

Recording record(const Job& job, std::chrono::nanoseconds max_time) {
  const int cpu = job.cpus.front();
  Bench bench(cpu);
  Recording recording{fmt::format("{}, {}", instruments::native_arch(), instruments::cpu_model(cpu)),
                      instruments::core_id(), bench.clock};
  bench.recording = &recording;
  Job on_one_cpu = job;
  on_one_cpu.spare_cpus.clear();
  TimedJob timed(on_one_cpu, bench, {policy::kFullEffort, max_time});
  while (timed.take_turn()) {
  }
  if (!job.subject->lacks(Probe::known_answer)) timed.run_known_answers();
  return recording;
}

Checkup::Checkup(const Recording& recording) : timings{{}, recording.clock} {
  QuietFloor levels(highest_quiet_floor(recording.core));
  std::vector<StampedWorker> known;
  const auto take_in = [&](const std::vector<std::string>& outputs, auto& workers, auto worker_of) {
    for (const std::string& output : outputs) {
      levels.add(
          workers.emplace_back(worker_of(protocol::Records(output), recording.clock, 1)).series.checks());
    }
  };
  take_in(recording.timed, timings.timed, timed_worker_of);
  take_in(recording.stamped, timings.stamped, stamped_worker_of);
  take_in(recording.known, known, stamped_worker_of);
  floor = levels.level();
  answers = KnownAnswers::of(known, timings.conditions(floor));
}

}  // namespace probes
