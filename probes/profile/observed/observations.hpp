// What watching one program yields: plain data, which can be recorded, and which does not grow with the
// duration.
#pragma once

#include <optional>

#include "probes/profile/observed/delays.hpp"

namespace profile {

// The runtime's own counters, over the time watched.
struct Counts {
  std::vector<std::uint64_t> waits;  // the buckets of sched.timeToRun; empty if never read
  std::uint64_t system_calls = 0;
  std::uint64_t created = 0;    // goroutines
  std::uint64_t allocated = 0;  // those of them that did not reuse a dead one's record
  double cpu_seconds = 0;       // up to the last reading
  double highest_rate = 0;      // of recorded waits in a second of CPU time, between two readings
};

// Timers that are alike.
struct TimerKind {
  Stack stack;         // of the goroutine that waits for them, or their callback; it may be empty
  bool wakes = false;  // a goroutine
  double period = 0;   // 0 if they do not repeat

  auto operator<=>(const TimerKind&) const = default;  // NOLINT(modernize-use-nullptr): a fault of Clang 14
};

inline double to_two_digits(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return std::round(value / unit) * unit;
}

// Sums over the censuses.
struct TimerUse {
  double timers = 0;
  double rate = 0;     // of firings, in a second
  double squares = 0;  // of each census's rate
  double longest = 0;  // of the times that were left until one fired
};

// How many CPUs the program may use.
struct Limits {
  std::uint32_t procs = 0;
  std::uint32_t cpus = 0;
  double quota = 0;  // 0 if there is none
  std::uint64_t periods = 0, throttled_periods = 0;
};

enum class Sampler : std::uint8_t { bpf, memory };

struct Observations {
  std::string program;
  std::string version;
  int minor = 0;
  std::vector<std::string> missing_functions;
  bool knows_inlining = true;
  std::string unreadable;  // why goroutines could not be read, if so
  std::string uncounted;   // why the runtime's counters could not

  Sampler sampler = Sampler::bpf;
  double period = 0;  // between two samples of a CPU; 0 where it varies
  std::vector<Place> places;
  Tallies<Sample, 1'000'000> samples;
  // CPU time that the samples may have failed to give to the scheduler, and may wrongly have given to it.
  double unseen_seconds = 0;
  double overseen_seconds = 0;
  Tallies<Sample> wakings;  // seen by the looks, and so without CPU time

  Counts counts;
  Delays delays;
  std::map<TimerKind, TimerUse> timers;
  double censuses = 0;
  Limits limits;

  double cpu_seconds = 0;
  double unwatched_seconds = 0;  // of CPU time, in processes that may have run this program, and ended unseen
  double wall_seconds = 0;
  double started_unix_seconds = 0;
  results::Facts machine;
  std::vector<std::string> notes;
};

}  // namespace profile
