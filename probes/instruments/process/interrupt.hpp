// Turns Ctrl-C into an exception, so that workers are reaped and finished measurements kept.
#pragma once

#include <stdexcept>

namespace probes {

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

// From now on SIGINT, SIGTERM and SIGHUP break off waits and are remembered. One that was ignored stays so.
void catch_interrupts();

void throw_if_interrupted();

}  // namespace probes
