// From what a user asked for to a list of jobs. Bad input throws std::invalid_argument.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "probes/plan/job.hpp"
#include "probes/subjects/go_toolchain.hpp"

namespace probes {

// An empty list means the default.
struct Wishes {
  std::vector<std::string> archs;
  std::vector<std::string> runtimes;
  std::vector<std::string> scenarios;
  std::vector<std::uint64_t> goroutines;
  std::vector<std::uint64_t> procs;
  std::vector<std::uint64_t> buffers;
  std::vector<std::uint64_t> working_sets;
  std::vector<int> pin;
  std::vector<std::string> toolchains;  // each [LABEL=]PATH
};

struct Resources {
  std::vector<int> cpus;  // those allowed, the best to use first
  std::uint64_t memory = 0;
};
Resources resources_here();

struct Plan {
  std::vector<Job> jobs;
  std::vector<std::string> notes;  // on combinations that do not exist
  std::vector<std::unique_ptr<GoProgram>> go_programs;
};

// Starts no process and allocates no goroutine. Each Go job stands for all toolchains until the next step.
Plan make_plan(const Wishes& wishes, const Resources& resources);

// Builds the Go worker with each toolchain, and gives each its own jobs.
void add_go_programs(Plan& plan, const Wishes& wishes);

}  // namespace probes
