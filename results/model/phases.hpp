// The one table of phases.
#pragma once

#include <array>
#include <string_view>

namespace results {

// Those before kTotal add up to it, and come in the order in which a switch passes them.
enum Phase { kGToG0, kSchedule, kG0ToG, kOutside, kTouch, kIdle, kTotal, kLrSave };
constexpr int kPartCount = kTotal;

struct PhaseInfo {
  std::string_view name;  // as stored
  std::string_view title;
  // So short that the sampler's own error outweighs its share. Stamps and counts judge it.
  bool too_short_to_sample = false;
};

inline constexpr std::array kPhases{
    PhaseInfo{"g_to_g0", "g → g0", true}, PhaseInfo{"schedule", "schedule"},
    PhaseInfo{"g0_to_g", "g0 → g", true}, PhaseInfo{"outside", "outside"},
    PhaseInfo{"touch", "touch"},          PhaseInfo{"idle", "idle"},
    PhaseInfo{"total", "total"},          PhaseInfo{"lr_save", "lr_save"},
};

constexpr std::string_view name_of(Phase phase) { return kPhases[phase].name; }

}  // namespace results
