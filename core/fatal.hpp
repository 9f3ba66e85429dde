// The ways in which the runtime ends the process. Both are safe in a signal handler.
#pragma once

#include <string_view>

#include "switch/intrinsic.hpp"

namespace gmp {

// The program has gone wrong, as by a deadlock: prints the message and exits with Go's status, 2.
[[noreturn, gnu::cold]] void fatal(std::string_view message);

// The runtime itself has gone wrong (Go's `throw`): prints the message and aborts.
[[noreturn, gnu::cold]] void bug(const char* message);

// Go checks its invariants in every build, so they are part of what a switch costs.
GMP_INTRINSIC void require(bool invariant, const char* message) {
  if (__builtin_expect(!invariant, false)) bug(message);
}

}  // namespace gmp
