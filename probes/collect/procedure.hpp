// Runs a plan's jobs under the instruments, and returns records.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "probes/plan/job.hpp"
#include "results/model/record.hpp"

namespace probes {

struct Settings {
  std::vector<std::string> events;  // as resolve_events gives them
  bool events_requested = false;
  std::chrono::nanoseconds max_time{};  // for timing one job
  std::string label;                    // empty for the CPU model
  std::function<void(const std::string&)> progress;
};

struct Outcome {
  results::Run run;            // the finished measurements
  std::exception_ptr failure;  // what ended the run early: Interrupted, or a worker's error
};

// Neighbouring jobs with one scenario and one set of sizes are interleaved.
Outcome measure(std::span<const Job> jobs, const Settings& settings);

}  // namespace probes
