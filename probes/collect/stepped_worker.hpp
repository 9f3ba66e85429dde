// A worker that is being stepped, with its instructions cut into paths.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "probes/collect/worker_code.hpp"
#include "probes/estimate/stepping.hpp"
#include "probes/instruments/process/process.hpp"
#include "probes/instruments/stepper/stepper.hpp"

namespace probes {

// The worker runs `segments` stretches of 1, 2, 3... times `rounds` rounds, and then rounds without end.
// Everything here throws instruments::CannotStep if stepping is not possible.
class SteppedWorker {
 public:
  SteppedWorker(const Job& job, std::uint64_t rounds, int segments);

  // The units of work in `rounds` rounds, as the workload counted them.
  [[nodiscard]] std::uint64_t units() const { return units_; }
  [[nodiscard]] std::uint64_t executed() const { return executed_; }
  [[nodiscard]] bool is_fast() const { return stepper_->is_fast(); }

  // Each returns nothing once the worker has used up its budget of instructions.
  std::optional<Stretch> next_segment();
  // After the segments: the number of the path from the end of one gogo to the end of the next.
  std::optional<std::uint32_t> next_switch();

  [[nodiscard]] std::int64_t switches_in(const Stretch& stretch) const;

  // Each different path, by its number.
  std::vector<Path> paths() && { return std::move(paths_); }

 private:
  std::optional<std::uint32_t> next_path();
  std::optional<Stretch> until_mark();
  [[nodiscard]] bool ends_at_mark(std::uint32_t path) const;

  const WorkerCode& code_;
  Process process_;
  std::unique_ptr<instruments::Stepper> stepper_;
  std::uint64_t units_ = 0;
  Path pending_;
  std::size_t start_ = 0;  // of the next path, in pending_
  std::uint64_t executed_ = 0;
  std::vector<Path> paths_;
  std::map<std::pair<std::uint64_t, std::size_t>, std::uint32_t> numbers_;  // by hash and length
  bool past_segments_ = false;
};

}  // namespace probes
