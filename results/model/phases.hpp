// The one table of phases.
#pragma once

#include <array>
#include <span>
#include <string_view>

namespace results {

// Those before kTotal add up to it, and come in the order in which a switch passes them.
enum Phase { kGToG0, kSchedule, kG0ToG, kOutside, kTouch, kIdle, kTotal, kLrSave, kSpinning };
constexpr int kPartCount = kTotal;

struct PhaseInfo {
  std::string_view name;  // as stored
  std::string_view title;
  std::string_view brief;  // for a narrow column
  std::string_view meaning;
  // So short that the sampler's own error outweighs its share. Stamps and counts judge it.
  bool too_short_to_sample = false;
};

inline constexpr std::array kPhases{
    PhaseInfo{"g_to_g0", "g → g0", "g→g0", "leave the goroutine", true},
    PhaseInfo{"schedule", "schedule", "sched", "pick the next one"},
    PhaseInfo{"g0_to_g", "g0 → g", "g0→g", "enter it", true},
    PhaseInfo{"outside", "outside", "out", "block and wake"},
    PhaseInfo{"touch", "touch", "touch", "use the working set"},
    PhaseInfo{"idle", "idle", "idle", "a P's thread sleeps"},
    PhaseInfo{"total", "total", "total", ""},
    PhaseInfo{"lr_save", "lr_save", "lr", "save and restore LR"},
    PhaseInfo{"spinning", "spinning", "spin", "part of schedule"},
};

constexpr std::string_view name_of(Phase phase) { return kPhases[phase].name; }

// Its place in the table. A phase of a later release comes after them all.
constexpr std::size_t phase_rank(std::string_view name) {
  std::size_t rank = 0;
  while (rank < kPhases.size() && kPhases[rank].name != name) ++rank;
  return rank;
}

// The result may refer to `name`.
constexpr PhaseInfo phase_named(std::string_view name) {
  return phase_rank(name) < kPhases.size() ? kPhases[phase_rank(name)] : PhaseInfo{name, name, name, ""};
}

inline constexpr auto kParts = std::span(kPhases).first<kPartCount>();

}  // namespace results
