// Where the phases begin and end in a worker's code, and which phase an instruction or a sample belongs to.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <vector>

#include "probes/instruments/symbols/symbols.hpp"
#include "results/model/phases.hpp"

namespace probes {

using results::kPartCount;
using results::Phase;
using enum results::Phase;

struct Borders {
  using Functions = std::vector<instruments::Symbol>;

  Functions leaving;     // mcall and morestack, which call the callback on g0
  Functions preempting;  // what a signal injects, which goes on to mcall
  Functions resuming;    // gogo
  Functions helping;     // called by both sides, and part of its caller's phase
  Functions touching;
  Functions starting;  // where a new thread enters the scheduler
  std::vector<std::uint64_t> lr_moves;
  std::uint64_t mark = 0;
  // Whether a function is the worker's, and not the runtime's.
  bool (*is_scenario)(std::string_view function) = [](std::string_view) { return false; };

  [[nodiscard]] bool found() const { return !leaving.empty() && !resuming.empty(); }
  // Of a sample's stack, which has its outermost address first.
  [[nodiscard]] Phase phase_of(std::span<const std::uint64_t> stack) const;
  [[nodiscard]] bool leaves(std::uint64_t pc) const;
  [[nodiscard]] bool resumes(std::uint64_t pc) const;

  // The part of a stack, outermost address first, from where the phase began. It is never empty.
  [[nodiscard]] std::span<const std::uint64_t> within(Phase phase,
                                                      std::span<const std::uint64_t> stack) const;
};

// Follows a thread's instructions through the phases. It must start outside them.
class PhaseTracker {
 public:
  explicit PhaseTracker(const Borders& borders) : borders_(borders) {}

  Phase next(std::uint64_t pc);

 private:
  const Borders& borders_;
  Phase phase_ = kOutside;
  bool saving_ = false;  // in mcall or morestack, so the next call is the callback's
};

}  // namespace probes
