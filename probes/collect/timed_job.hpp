// Runs one job's timing workers, one a turn so that jobs can be interleaved, and keeps what they observe.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <vector>

#include "probes/collect/recording.hpp"
#include "probes/collect/sampling.hpp"
#include "probes/estimate/floor.hpp"
#include "probes/estimate/timings.hpp"

namespace probes {

// What the jobs of one run share.
struct Bench {
  // Calibrates the clock on this CPU.
  explicit Bench(int cpu);

  instruments::Clock clock;
  QuietFloor floor;
  std::set<int> cpus_used;
  Recording* recording = nullptr;  // if set, it gets each worker's output
};

class TimedJob {
 public:
  TimedJob(Job job, Bench& bench, const Budget& budget);

  // Runs the worker that the stopping rule asks for. False if it asks for none.
  bool take_turn();

  // Runs the known-answer workers of the job's subject, until enough were quiet or the time is up.
  std::vector<StampedWorker> run_known_answers();

  [[nodiscard]] std::chrono::nanoseconds time_spent() const { return spent_.time; }
  [[nodiscard]] const Timings& timings() const { return at_one_distance_ ? *at_one_distance_ : timings_; }
  // The calls that stepping found, with this job's samples added.
  [[nodiscard]] results::FunctionCalls with_samples(results::FunctionCalls calls) const {
    return sampling_.with_samples(std::move(calls), timings().sampled_time(bench_.floor.level()));
  }
  [[nodiscard]] const std::vector<double>& resident_bytes() const { return resident_bytes_; }

 private:
  void time(bool is_long);
  StampedWorker stamp(Probe probe);
  // After a worker that was not quiet, the next runs on a spare CPU.
  void take_in(const Series& series);

  Job job_;
  Bench& bench_;
  Budget budget_;
  Spent spent_;
  Sampling sampling_;
  Timings timings_;
  std::optional<Timings> at_one_distance_;  // with several CPUs

  std::uint64_t rounds_ = 0;  // the first worker's, so that all batches are alike
  std::vector<double> resident_bytes_;
};

}  // namespace probes
