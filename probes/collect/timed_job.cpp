#include "probes/collect/timed_job.hpp"

#include <algorithm>
#include <utility>

#include "probes/collect/launch.hpp"
#include "probes/collect/observations.hpp"
#include "probes/collect/timing.hpp"
#include "probes/instruments/machine/machine.hpp"

namespace probes {
namespace {

using std::chrono::steady_clock;

instruments::Clock clock_of(int cpu) {
  instruments::pin_to({&cpu, 1});
  return instruments::calibrate_clock();
}

Budget budget_of(const Job& job, Budget budget) {
  if (job.scenario->timing_dependent) budget.effort.widest_interval = policy::kWidestSteered;
  return budget;
}

}  // namespace

Bench::Bench(int cpu) : clock(clock_of(cpu)), floor(highest_quiet_floor(instruments::core_id())) {}

TimedJob::TimedJob(Job job, Bench& bench, const Budget& budget)
    : job_(std::move(job)),
      bench_(bench),
      budget_(budget_of(job_, budget)),
      sampling_(job_, bench.clock),
      timings_{shape_of(job_), bench.clock} {}

bool TimedJob::take_turn() {
  const auto start = steady_clock::now();
  const Turn turn = next_turn(budget_, spent_, timings_.shape.has_stamps(),
                              [&] { return timings().standing(bench_.floor.level()); });
  if (turn == Turn::stop) return false;
  if (turn == Turn::stamp) {
    timings_.stamped.push_back(stamp(Probe::stamps));
  } else {
    time(turn == Turn::time_long);
  }
  if (job_.cpus.size() > 1) at_one_distance_ = timings_.at_one_distance();
  spent_.add(turn, steady_clock::now() - start);
  return true;
}

std::vector<StampedWorker> TimedJob::run_known_answers() {
  const auto end = steady_clock::now() + budget_.max_time;
  std::vector<StampedWorker> workers;
  do {
    workers.push_back(stamp(Probe::known_answer));
  } while (
      workers.size() < policy::kFewWorkers ||
      (steady_clock::now() < end && !KnownAnswers::of(workers, timings_.conditions(bench_.floor.level()))));
  return workers;
}

void TimedJob::time(bool is_long) {
  const std::vector<std::filesystem::path> programs = job_.subject->programs(Probe::none);
  const std::size_t link_order = timings_.timed.size() % programs.size();
  const double long_ns = is_long ? long_length(budget_, spent_).count() : 0;
  std::string output;
  const Distance distance = distance_around(job_, [&] {
    output = run_timed_worker(
        job_, bench_.clock,
        {programs[link_order], {link_order, is_long}, rounds_, long_ns, sampling_.arguments()});
  });
  if (bench_.recording != nullptr) bench_.recording->timed.push_back(output);

  const protocol::Records records(output);
  rounds_ = records.one(protocol::kRounds).value;
  if (const auto bytes = records.number(protocol::kResidentBytes)) resident_bytes_.push_back(*bytes);
  timings_.sampled.push_back(sampling_.worker_of(records, programs[link_order]));
  TimedWorker& worker = timings_.timed.emplace_back(timed_worker_of(records, bench_.clock, job_.cpus.size()));
  worker.distance = distance;
  take_in(worker.series);
}

StampedWorker TimedJob::stamp(Probe probe) {
  const std::size_t link_order = timings_.stamped.size() % job_.subject->programs(probe).size();
  std::string output;
  const Distance distance =
      distance_around(job_, [&] { output = run_stamped_worker(job_, bench_.clock, probe, link_order); });
  if (bench_.recording != nullptr) {
    (probe == Probe::stamps ? bench_.recording->stamped : bench_.recording->known).push_back(output);
  }
  StampedWorker worker = stamped_worker_of(protocol::Records(output), bench_.clock, job_.cpus.size());
  worker.link_order = link_order;
  worker.distance = distance;
  take_in(worker.series);
  return worker;
}

void TimedJob::take_in(const Series& series) {
  bench_.cpus_used.insert(job_.cpus.begin(), job_.cpus.end());
  // Where no bound is known, only a second core can show that the first one's floor is false.
  const bool explore = !bench_.floor.highest() && bench_.cpus_used.size() == 1;
  if (timings_.shape.is_checked()) bench_.floor.add(series.checks());
  const bool quiet = !timings_.conditions(bench_.floor.level()).filter.usual(series.entries(), 0).empty();
  if ((explore || !quiet) && !job_.spare_cpus.empty()) {
    std::swap(job_.cpus.front(), job_.spare_cpus.front());
    std::rotate(job_.spare_cpus.begin(), job_.spare_cpus.begin() + 1, job_.spare_cpus.end());
  }
}

}  // namespace probes
