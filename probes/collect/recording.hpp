// The raw observations of one measurement, as a file that can be sent to someone else and estimated again.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "probes/instruments/clock/clock.hpp"
#include "probes/instruments/machine/core_id.hpp"

namespace probes {

struct Recording {
  std::string machine;  // in words
  instruments::CoreId core;
  instruments::Clock clock;
  // Each worker's output.
  std::vector<std::string> timed = {};
  std::vector<std::string> stamped = {};
  std::vector<std::string> known = {};
};

// It leaves out the samples, whose addresses mean nothing without the program.
std::string text_of(const Recording& recording);

// Throws std::runtime_error if the text is no recording.
Recording recording_of(std::string text);

}  // namespace probes
