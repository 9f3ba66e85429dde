// What this machine can measure and how well, found by trying.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "probes/collect/stamping.hpp"

namespace probes {

constexpr double kAddedCycles = 300;
constexpr int kCheckedPhases = kOutside + 1;

// The cycles by which each phase (inner) moved when one (outer) went from 100 to 400 added cycles.
using KnownAnswers = std::array<std::array<double, kCheckedPhases>, kCheckedPhases>;

// Nothing if too few workers were quiet.
std::optional<KnownAnswers> known_answers(std::span<const StampedWorker> workers,
                                          const instruments::Clock& clock, const Filter& filter);

// Within 3% where the cycles were added, and within 2 cycles of zero elsewhere.
bool is_right(const KnownAnswers& answers, int lengthened, int phase);

struct Checkup {
  std::optional<std::string> stepping_problem;

  // The rest is absent under emulation.
  std::optional<instruments::Clock> clock;
  std::optional<double> floor;
  std::optional<double> core_hz;
  std::optional<double> quiet_share;
  std::optional<KnownAnswers> answers;
};

// `job` is the built-in runtime's chan-pingpong.
Checkup check_up(const Job& job, std::chrono::nanoseconds max_time);

}  // namespace probes
