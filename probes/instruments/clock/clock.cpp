#include "probes/instruments/clock/clock.hpp"

#include <sys/time.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <limits>
#include <stdexcept>
#include <utility>

namespace instruments {
namespace {

struct Moment {
  double ticks;
  double ns;
};

// Of many tries, the one with the narrowest bracket was not interrupted between the two clocks.
Moment read_both_clocks() {
  Moment best{};
  std::uint64_t narrowest = std::numeric_limits<std::uint64_t>::max();
  for (int tries = 0; tries < 50; ++tries) {
    timespec time{};
    const std::uint64_t before = Hardware::ticks();
    clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    const std::uint64_t width = Hardware::ticks() - before;
    if (width < narrowest) {
      narrowest = width;
      best = {before + width / 2.0, time.tv_sec * 1e9 + time.tv_nsec};
    }
  }
  return best;
}

void read_often(std::uint64_t turns) {
  for (; turns > 0; --turns) Hardware::ticks();
}

volatile std::sig_atomic_t signalled = 0;

// The longest gap between reads while a timer's signal comes and goes, as the median of a few.
double signal_ticks() {
  struct sigaction action {};
  action.sa_handler = [](int) { signalled = 1; };
  sigaction(SIGALRM, &action, nullptr);
  sigaddset(&action.sa_mask, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);

  std::array<std::uint64_t, 15> gaps{};
  for (std::uint64_t& gap : gaps) {
    signalled = 0;
    const itimerval soon{{0, 0}, {0, 200}};
    bool last = setitimer(ITIMER_REAL, &soon, nullptr) != 0;
    for (std::uint64_t before = Hardware::ticks(); !last;) {
      last = signalled != 0;
      const std::uint64_t now = Hardware::ticks();
      gap = std::max(gap, now - std::exchange(before, now));
    }
  }
  std::ranges::sort(gaps);
  return gaps[gaps.size() / 2];
}

}  // namespace

double step_of(std::vector<std::uint64_t> intervals) {
  std::ranges::sort(intervals);
  intervals.erase(std::unique(intervals.begin(), intervals.end()), intervals.end());
  // A step that is no whole number of ticks, or a counter kept strictly rising, blurs each multiple of the
  // step over up to three neighbouring values.
  constexpr std::uint64_t kWidestBlur = 3;
  std::vector<std::uint64_t> gaps;
  std::uint64_t cluster = intervals.empty() ? 0 : intervals.front();
  for (std::size_t index = 1; index < intervals.size(); ++index) {
    if (intervals[index] - intervals[index - 1] > 1) {
      gaps.push_back(intervals[index] - cluster);
      cluster = intervals[index];
    } else if (intervals[index] - cluster >= kWidestBlur) {
      return 1;
    }
  }
  if (gaps.empty()) {
    return 1;
  }
  // Interrupted intervals add wide gaps, so the lower quartile is safer than the median.
  std::ranges::sort(gaps);
  return gaps[gaps.size() / 4];
}

Clock calibrate_clock() {
  const Moment start = read_both_clocks();
  Clock clock;

  std::vector<std::uint64_t> intervals;
  for (std::uint64_t turns = 1; turns <= 4000; ++turns) {
    const std::uint64_t before = Hardware::ticks();
    Hardware::delay(turns);
    intervals.push_back(Hardware::ticks() - before);
  }
  clock.step_ticks = step_of(intervals);

  clock.read_ticks = ticks_a_turn(read_often, clock.step_ticks);
  clock.ticks_per_add = ticks_a_turn(Hardware::chain, clock.step_ticks) / kAddsPerTurn;
  clock.ticks_per_nop = ticks_a_turn(Hardware::check, clock.step_ticks) / kNopsPerTurn;

  clock.signal_ticks = signal_ticks();

  Moment end = read_both_clocks();
  while (end.ns - start.ns < 10e6) {
    end = read_both_clocks();
  }
  clock.hz = (end.ticks - start.ticks) / (end.ns - start.ns) * 1e9;
  if (!(clock.hz > 0 && clock.ticks_per_add > 0 && clock.ticks_per_nop > 0)) {
    throw std::runtime_error("the CPU's tick counter stands still or moves too rarely to time anything");
  }
  return clock;
}

}  // namespace instruments
