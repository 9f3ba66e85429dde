// Runs a plan's jobs under the instruments, and returns records.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "probes/plan/job.hpp"
#include "results/model/record.hpp"

namespace probes {

struct Settings {
  std::vector<std::string> events;  // as resolve_events gives them
  bool events_requested = false;
  // For timing one job. With no least time, it depends on how many jobs there are.
  std::optional<std::chrono::nanoseconds> min_time;
  std::chrono::nanoseconds max_time{};
  std::string label;  // empty for the CPU model
  std::function<void(const std::string&)> progress;
};

struct Outcome {
  results::Run run;                   // incomplete if it was interrupted
  std::size_t succeeded = 0;          // measurements
  std::vector<std::string> failures;  // of the others, whose rows are `unavailable`
};

// Neighbouring jobs with one scenario and one set of sizes are interleaved.
Outcome measure(std::span<const Job> jobs, const Settings& settings);

}  // namespace probes
