// The CPU's tick counter, and the two loops that are timed beside every batch.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

namespace instruments {

constexpr std::uint64_t kAddsPerTurn = 100;
constexpr std::uint64_t kNopsPerTurn = 120;

// The real machine. Tests put a simulated one in its place.
struct Hardware {
  // Reads the counter after all earlier instructions and before all later ones.
  static std::uint64_t ticks();
  // Dependent register-to-register adds: one core cycle each, whatever a sibling hyperthread does.
  static void chain(std::uint64_t turns);
  // Nops: they run at the full width of the core only while no sibling takes a share of it.
  static void check(std::uint64_t turns);
  // About one cycle a turn.
  static void delay(std::uint64_t turns);
};

// Nanoseconds, for work that is not timed by the counter.
struct SystemClock {
  static std::uint64_t ticks() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }
};

struct Clock {
  double hz = 0;
  double step_ticks = 0;  // by how much the counter moves at once
  double read_ticks = 0;  // the cost of one fenced read
  double ticks_per_add = 0;
  double ticks_per_nop = 0;
  double signal_ticks = 0;  // what a timer's signal takes from the thread that it interrupts

  [[nodiscard]] double ns(double ticks) const { return ticks * 1e9 / hz; }
  [[nodiscard]] double ticks(double ns) const { return ns * hz / 1e9; }
};

// The least that a turn of `loop` takes, from enough of them to span several steps of the counter. 0 if it
// stands still.
template <typename Machine = Hardware>
double ticks_a_turn(void (*loop)(std::uint64_t turns), double step_ticks) {
  constexpr std::uint64_t kMostTurns = 100'000;
  for (std::uint64_t turns = 1000;; turns *= 2) {
    std::uint64_t least = UINT64_MAX;
    for (int tries = 0; tries < 30; ++tries) {
      const std::uint64_t start = Machine::ticks();
      loop(turns);
      least = std::min(least, Machine::ticks() - start);
    }
    if (least >= 8 * step_ticks || turns > kMostTurns) return 1.0 * least / turns;
  }
}

// Takes about 10 ms. Throws if the counter stands still.
Clock calibrate_clock();

// The step of a counter, from intervals of many lengths that were read from it.
double step_of(std::vector<std::uint64_t> intervals);

}  // namespace instruments
