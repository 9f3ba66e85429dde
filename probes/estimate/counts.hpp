// A performance counter's figure and its status, from one count for each worker.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probes/estimate/figure.hpp"

namespace probes {

// How an event was counted.
struct Counting {
  bool architectural = false;  // it counts what the program does, whatever the CPU makes of it
  std::optional<std::string> emulation = {};
  bool by_phase = false;
  bool reads_enter_kernel = false;  // at each phase border
};

// A count that is a difference can come out at or below zero. It is then `unresolved`, and its reason bounds
// it.
Reading count_reading(std::vector<double> samples, const Counting& how);

}  // namespace probes
