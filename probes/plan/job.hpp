// What is to be measured, and what a measurement yields.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probes/workloads/workload.hpp"
#include "results/model/record.hpp"
#include "results/model/statistics.hpp"

namespace probes {

// One scenario at one size, on one runtime and architecture.
struct Job {
  std::string arch;
  std::string runtime;
  std::string runtime_version;
  std::string label;  // empty for the run's own label
  const workloads::Scenario* scenario = nullptr;
  workloads::Sizes sizes;
  std::vector<int> cpus;             // one for each P
  std::filesystem::path go_program;  // the only worker of the go runtime
  std::vector<int> spare_cpus;       // like its one CPU, to move to while that is not quiet

  [[nodiscard]] bool has_phases() const { return scenario->no_phases.empty(); }
  // The unit of work.
  [[nodiscard]] std::string_view per() const;
  // Such as "chan-pingpong on gmp, 100 goroutines".
  [[nodiscard]] std::string description() const;
};

// A row without the columns that its job and its run supply. It is per unit of the job's work.
struct Figure {
  std::string phase;
  std::string metric;
  std::string method;
  std::optional<results::Estimate> estimate;
  std::vector<double> samples;
  results::Status status = results::Status::ok;
  std::string reason;

  static Figure measured(std::string_view phase, std::string_view metric, std::string_view method,
                         const results::Estimate& estimate, std::vector<double> samples = {});
  static Figure exact(std::string_view phase, std::string_view metric, std::string_view method, double value);
  static Figure absent(std::string_view phase, std::string_view metric, std::string_view method,
                       results::Status status, std::string_view reason);
};

}  // namespace probes
