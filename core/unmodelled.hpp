// The parts of Go that this runtime leaves out: the garbage collector, the tracer, the profilers, cgo and
// synctest. They are off in the switches being modelled, but Go still tests for each one, so the tests stay.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/fatal.hpp"
#include "core/relaxed.hpp"

namespace gmp {

// Never set. Being atomic, it is really loaded each time.
using Off = Relaxed<std::uint32_t>;
using OffPointer = Relaxed<std::uintptr_t>;

// The room of Go's fields that no switch touches, which keeps the others in the same cache lines as Go's.
template <std::size_t kBytes>
using Unused = std::array<std::byte, kBytes>;

struct Unmodelled {
  Off write_barrier;
  Off gc_marking;
  Off finalizer_wake;
  Off cleanups_queued;
  Off tracing;
  Off trace_shutdown;
  Off block_profile;
  Off mutex_profile;
  Off goroutine_profile;
  Off cpu_profile;
  Off cgo_yield;
  Off stopping_the_world;
  Off freezing;
  Off user_goroutines_disabled;
  Off ancestor_tracebacks;
  Off constant_time_mode;
  Off track_every_wait;
};
inline Unmodelled unmodelled;

template <typename... Flags>
GMP_INTRINSIC void check_off(const Flags&... flags) {
  (require(flags == 0, "a part of Go that is not modelled was turned on"), ...);
}

// Go's traceAcquire, which every change of status calls.
GMP_INTRINSIC void check_tracing() { check_off(unmodelled.tracing); }

// Go's compiler puts this test before each store of a pointer into the heap.
template <typename Slot, typename Value>
GMP_INTRINSIC void store_pointer(Slot& slot, Value value) {
  check_off(unmodelled.write_barrier);
  slot = value;
}

}  // namespace gmp
