// Starts a job's worker programs.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "probes/estimate/distance.hpp"
#include "probes/instruments/process/process.hpp"
#include "probes/plan/job.hpp"
#include "probes/workers/wire.hpp"

namespace probes {

// Runs one of the subject's programs, with the job's scenario, sizes and CPUs before the arguments.
Command job_command(const Job& job, const std::filesystem::path& program,
                    const std::vector<std::string>& arguments);

// How long one of the job's workers may take before it counts as hung.
std::chrono::seconds patience_for(const Job& job);

// Runs one worker to its end. The caller stays confined to the job's CPUs, which a Go worker must inherit.
std::string worker_output(const Job& job, const std::filesystem::path& program,
                          const std::vector<std::string>& arguments);
protocol::Records run_worker(const Job& job, const std::filesystem::path& program,
                             const std::vector<std::string>& arguments);

// Gauges the job's first and last CPU before and after `run`.
Distance distance_around(const Job& job, const std::function<void()>& run);

}  // namespace probes
