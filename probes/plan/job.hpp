// One scenario at one size, on one subject.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "probes/subjects/subject.hpp"
#include "probes/workloads/workload.hpp"

namespace probes {

struct Job {
  std::shared_ptr<const Subject> subject;
  const workloads::Scenario* scenario = nullptr;
  workloads::Sizes sizes;
  std::vector<int> cpus;        // one for each P
  std::vector<int> spare_cpus;  // like its one CPU, to move to while that is not quiet

  [[nodiscard]] bool has_phases() const { return scenario->no_phases.empty(); }
  // The unit of work.
  [[nodiscard]] std::string_view per() const { return scenario->per; }
  // In its usual link order.
  [[nodiscard]] std::filesystem::path program(Probe probe) const { return subject->programs(probe).front(); }
  // Such as "chan-pingpong on gmp, 100 goroutines".
  [[nodiscard]] std::string description() const;
};

}  // namespace probes
