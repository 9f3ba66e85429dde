// Where the phases begin and end in a worker's code, and which phase an instruction or a sample belongs to.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "probes/instruments/sampler/sampler.hpp"
#include "probes/instruments/symbols/symbols.hpp"

namespace probes {

enum Phase { kGToG0, kSchedule, kG0ToG, kOutside, kTouch, kIdle, kPhaseCount };

constexpr std::array<std::string_view, kPhaseCount> kPhaseNames = {"g_to_g0", "schedule", "g0_to_g",
                                                                   "outside", "touch",    "idle"};

constexpr std::string_view kNoBorders = "the worker's symbols do not name mcall and gogo";

struct Borders {
  using Functions = std::vector<instruments::Symbol>;

  Functions leaving;     // mcall and morestack, which call the callback on g0
  Functions preempting;  // what a signal injects, which goes on to mcall
  Functions resuming;    // gogo
  Functions helping;     // called by both sides, and part of its caller's phase
  Functions touching;
  std::vector<std::uint64_t> lr_moves;
  std::uint64_t mark = 0;

  [[nodiscard]] bool found() const { return !leaving.empty() && !resuming.empty(); }
  [[nodiscard]] Phase phase_of(const instruments::Sample& sample) const;
};

// Knows the names of both the built-in runtime and Go.
Borders borders_of(const instruments::Program& program);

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
