// Where the runtime of one binary keeps what the profiler reads. Offsets come from the binary's own
// descriptions of its types, and addresses from its code, so that neither is assumed from the release.
#pragma once

#include <optional>
#include <vector>

#include "probes/go/releases.hpp"
#include "probes/profile/binary/architecture.hpp"
#include "probes/profile/binary/function_table.hpp"

namespace profile {

using Offset = std::uint32_t;

struct GoroutineFields {
  Offset size, stack_low, stack_high, thread, status, creator, start, asked_to_stop, stops, ready_since;
  Offset saved_sp, saved_pc, saved_fp, saved_link, self;  // the gobuf
};

struct ThreadFields {
  Offset g0, id, start, current, processor, last_processor, allocating, locks, in_c, next;
};

struct ProcessorFields {
  Offset id, status, ticks, system_calls, thread, next_number, last_number, head, tail, queue, next;
};

struct TimerFields {
  Offset earliest, heap;  // in a P
  Offset stride;          // of the heap, each of whose elements begins with a pointer to a timer
  Offset size, when, period, function, argument, state;
  bool state_is_bits;
};

// The fields of the runtime's `sched`, which no binary describes.
struct SchedulerAddresses {
  Address last_poll;
  Address queue;  // its first goroutine, its last, and their number
  Address stopping;
  Address last_restart;  // of the world
};

struct Layout {
  GoroutineFields g;
  ThreadFields m;
  ProcessorFields p;
  // The variables that three functions use. allp, allgs and allm are among them, and are known by what they
  // hold once the program runs.
  std::vector<Address> near_processors, near_goroutines, near_threads;
  // Each is absent where it was not found, or failed its check.
  std::optional<TimerFields> timers;
  std::optional<Address> waits;  // the histogram sched.timeToRun
  std::optional<SchedulerAddresses> scheduler;
  std::optional<Address> poll_waiters;
};

// Absent if g, m or p lacks a field that is needed.
std::optional<Layout> layout_of(const Image& image, const FunctionTable& functions,
                                const Architecture& architecture, const go::Release& release);

}  // namespace profile
