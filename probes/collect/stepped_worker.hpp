// A worker that is being stepped, with its instructions sorted into phases.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "probes/estimate/periods.hpp"
#include "probes/instruments/process/process.hpp"
#include "probes/instruments/stepper/stepper.hpp"
#include "probes/plan/job.hpp"
#include "probes/subjects/borders.hpp"

namespace probes {

// The worker runs `segments` stretches of 1, 2, 3... times `rounds` rounds, and then rounds without end.
// Everything here throws instruments::CannotStep if stepping is not possible.
class SteppedWorker {
 public:
  SteppedWorker(const Job& job, std::uint64_t rounds, int segments);

  // The units of work in `rounds` rounds, as the workload counted them.
  [[nodiscard]] std::uint64_t units() const { return units_; }

  // Each returns nothing once the worker has used up its budget of instructions.
  std::optional<Counts> next_segment();
  // After the segments: from the end of one gogo to the end of the next.
  std::optional<Counts> next_switch();

 private:
  struct Step {
    Counts counts;
    bool at_mark = false;
  };

  std::optional<Step> step();
  std::optional<Counts> until_mark();

  instruments::Program program_;
  Borders borders_;
  PhaseTracker tracker_{borders_};
  Process process_;
  std::unique_ptr<instruments::Stepper> stepper_;
  std::uint64_t units_ = 0;
  std::vector<instruments::Executed> pending_;
  std::size_t next_ = 0;
  std::uint64_t executed_ = 0;
  Phase phase_ = kOutside;
  bool past_segments_ = false;
};

}  // namespace probes
