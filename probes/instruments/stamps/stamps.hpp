// Fenced clock reads that split a thread's time into spans, summed by kind.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "probes/instruments/stamps/stamp_layout.hpp"

// Each ends the calling thread's current span and begins the one that it names.
extern "C" {
void gmpbench_stamp_none();
void gmpbench_stamp_schedule();
void gmpbench_stamp_outside();
void gmpbench_stamp_touch();
void gmpbench_stamp_idle();
// Stamps a span of ZERO_CHECK_CYCLES, and begins none.
void gmpbench_stamp_zero_check();
}

namespace instruments {

struct SpanTotal {
  std::uint64_t ticks = 0;  // of those kept
  std::uint64_t kept = 0;
  std::uint64_t seen = 0;
};
using SpanTotals = std::array<SpanTotal, SPAN_COUNT>;

namespace stamps {

// Includes the calling thread in the totals. A span of straight-line code that lasts longer than
// `interrupted_ticks` was interrupted, and is not kept.
void add_thread(std::uint64_t interrupted_ticks);

// Over all threads.
SpanTotals totals();

// How many threads have been through a switch.
std::size_t threads_that_switched();

// The hooks add 100 cycles for each bit of their setting.
constexpr double kAddedCycles = 100 * std::popcount(unsigned{ADDED_LENGTHENED ^ ADDED_USUAL});

// For the known-answer hooks: what the calling thread adds to a span, ADDED_USUAL or ADDED_LENGTHENED.
void set_added(int span, std::uint64_t turns);

}  // namespace stamps
}  // namespace instruments
