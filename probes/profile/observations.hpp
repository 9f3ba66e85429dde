// What watching a program yields. Nothing here grows with the duration.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "probes/profile/binary/image.hpp"

namespace profile {

// Link-time addresses, the innermost first, each within the instruction that runs or calls. 0 stands for
// code that is not Go's.
using Stack = std::vector<Address>;

// What became of the goroutine whose stop led to the scheduler.
enum class Trail : std::uint8_t {
  none,     // not sought, or not found
  parked,   // `goroutine` is its stack
  exited,   // `goroutine` is the go statement that created it
  resumed,  // on another thread; `goroutine` is that go statement too
};

struct Sample {
  Stack thread;
  bool in_kernel = false;
  Trail trail = Trail::none;
  Stack goroutine = {};

  auto operator<=>(const Sample&) const = default;  // NOLINT(modernize-use-nullptr): a fault of Clang 14
};

// Each sample stands for some CPU time.
struct Tally {
  std::uint64_t count = 0;
  double seconds = 0;
  double squares = 0;  // of each sample's seconds

  void add(double weight) { *this += {1, weight, weight * weight}; }
  Tally& operator+=(const Tally& other) {
    count += other.count;
    seconds += other.seconds;
    squares += other.squares;
    return *this;
  }
  [[nodiscard]] Tally scaled(double factor) const {
    return {count, seconds * factor, squares * factor * factor};
  }
};

using Samples = std::map<Sample, Tally>;

// The runtime's own counters, over the time watched.
struct Counts {
  std::vector<std::uint64_t> waits;  // the buckets of sched.timeToRun; empty if never read
  std::uint64_t system_calls = 0;
  std::uint64_t created = 0;    // goroutines
  std::uint64_t allocated = 0;  // those of them that did not reuse a dead one's record
  double cpu_seconds = 0;       // up to the last reading
};

enum class Timer { none, user, user_and_kernel };

struct Observations {
  Timer timer = Timer::none;
  Samples ticks;  // of the kernel's timer
  Samples stops;
  std::string stops_refused;  // why there are none, and the fix
  std::uint64_t sleeps = 0;   // of threads; each looked at is counted up to its last look
  Counts counts;
  double cpu_seconds = 0;
  double wall_seconds = 0;
};

}  // namespace profile
