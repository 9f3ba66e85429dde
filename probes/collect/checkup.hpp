// What this machine can measure and how well, found by trying.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "probes/collect/recording.hpp"
#include "probes/estimate/timings.hpp"
#include "probes/plan/job.hpp"

namespace probes {

// `job` is chan-pingpong with one P. Not under emulation.
Recording record(const Job& job, std::chrono::nanoseconds max_time);

// What a recording comes to.
struct Checkup {
  explicit Checkup(const Recording& recording);

  Timings timings;
  std::optional<double> floor;
  std::optional<KnownAnswers> answers;
};

}  // namespace probes
