// Where the runtime of one binary keeps what the profiler reads. Offsets come from the binary's own
// descriptions of its types, and addresses from its code, so that neither is assumed from the release.
#pragma once

#include <optional>
#include <vector>

#include "probes/profile/binary/function_table.hpp"

namespace profile {

// Bytes from the start of a g, but for `current`, which is in an m.
struct GoroutineLayout {
  std::uint64_t stack_low, stack_high, thread, status, creator;
  std::uint64_t saved_sp, saved_pc, saved_fp, self;  // the gobuf
  std::uint64_t current;
};

// The buckets of the release's histogram of waits, without those for values out of range.
constexpr int kFirstWithCoarseBuckets = 20;
constexpr std::size_t wait_buckets(int release) {
  return release < kFirstWithCoarseBuckets ? 45 * 16 : 40 * 4;
}

struct CounterLayout {
  Address waits;  // the histogram sched.timeToRun
  // The variables that two functions use. The slices allp and allgs are among them, and are known by what
  // they hold once the program runs.
  std::vector<Address> near_processors, near_goroutines;
  std::uint64_t id, system_calls, next_id, last_id;  // bytes from the start of a p
};

std::optional<GoroutineLayout> goroutine_layout(const Image& image);
std::optional<CounterLayout> counter_layout(const Image& image, const FunctionTable& functions, int release);

}  // namespace profile
