// From what a user asked for to a list of jobs. Bad input throws std::invalid_argument.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "probes/instruments/machine/topology.hpp"
#include "probes/plan/job.hpp"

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
  std::vector<std::chrono::nanoseconds> sleeps = {};
  bool each_pair = false;  // two Ps, on one pair of CPUs of each kind
};

struct Resources {
  std::vector<int> cpus;  // those allowed, the best to use first
  std::uint64_t memory = 0;
  instruments::Topology topology = {};
};
Resources resources_here();

struct Plan {
  std::vector<Job> jobs;
  std::vector<std::string> notes;                  // on combinations that do not exist
  std::vector<std::shared_ptr<Subject>> subjects;  // those of the jobs
};

// Starts no process and allocates no goroutine.
Plan make_plan(const Wishes& wishes, const Resources& resources);

// Builds or finds each subject's programs, which the jobs need before they run. Returns notes for the user.
std::vector<std::string> prepare_subjects(const Plan& plan);

}  // namespace probes
