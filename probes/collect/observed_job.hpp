// Runs the workers that observe single turns of a job, for its latencies and the share that moved.
#pragma once

#include <chrono>
#include <vector>

#include "probes/estimate/observed.hpp"
#include "probes/plan/job.hpp"

namespace probes {

Observables observables_of(const Job& job);

class ObservedJob {
 public:
  ObservedJob(const Job& job, const Budget& budget);

  // Runs one worker of the job, and a short one for each stage of its wait. False if it has enough.
  bool take_turn();

  void keep_to(std::optional<double> distance) { observations_.timed_distance = distance; }

  [[nodiscard]] std::chrono::nanoseconds time_spent() const { return spent_; }
  [[nodiscard]] const Observations& observations() const { return observations_; }

 private:
  const Job& job_;
  Budget budget_;
  std::vector<Job> stage_jobs_;  // all but the last stage, which is the job itself
  Observations observations_;
  std::chrono::nanoseconds spent_{0};
};

}  // namespace probes
