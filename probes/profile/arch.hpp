// What the profiler needs to know of this machine's architecture.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "probes/profile/binary/image.hpp"

namespace profile {

extern const unsigned kElfMachine;

// An instruction that names an address.
struct Reference {
  enum Kind { call, first_argument, other };

  Kind kind;
  Address pc;
  Address target;
};

// In the order of the code. There may be false ones, so each is to be checked before use.
std::vector<Reference> references_in(std::string_view code, Address start);

struct Registers {
  Address pc = 0;
  Address sp = 0;
  Address fp = 0;
  Address link = 0;  // 0 where the architecture has none
  Address g = 0;     // meaningful in Go's own code only
  bool in_system_call = false;
};

// Which registers a perf event is to sample, and their meaning.
extern const std::uint64_t kSampledRegisters;
Registers sampled_registers(std::span<const std::uint64_t> values);

// Of a thread in a ptrace stop. Nothing if it has been killed.
std::optional<Registers> stopped_registers(pid_t thread);

// The kernel restarts most calls that a stop breaks off, but lets a few fail with EINTR. This has those
// restarted too, unless a signal's handler is about to run, which would have broken them off anyway.
// `signal` is the one that the stop caught, or 0.
void restart_broken_call(pid_t thread, int signal);

// The return address of a function that is not, or not yet, in the chain of frame pointers. `stack` begins
// at the stack pointer, which the function has moved by `frame_size`.
std::optional<Address> unchained_caller(const Registers& registers, std::int64_t frame_size,
                                        std::string_view stack);

// Where the Go function with this code keeps its first argument across calls.
Address first_argument_slot(Address fp, std::string_view code);

}  // namespace profile
