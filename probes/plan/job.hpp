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
  std::string pair_kind = {};   // with two Ps, one of instruments::kPairKinds if that is known
  bool named_by_pair = false;   // in a run that has several kinds

  [[nodiscard]] bool has_phases() const { return scenario->no_phases.empty(); }
  // The unit of work.
  [[nodiscard]] std::string_view per() const { return scenario->per; }
  // In its usual link order.
  [[nodiscard]] std::filesystem::path program(Probe probe) const { return subject->programs(probe).front(); }
  // As it is stored, such as "wakeup" or "wakeup/same-core".
  [[nodiscard]] std::string scenario_name() const;
  // Of each kind of core that it runs on, or "qemu-user".
  [[nodiscard]] std::string cpu_model() const;
  // Such as "chan-pingpong on gmp, 100 goroutines".
  [[nodiscard]] std::string description() const;
};

}  // namespace probes
