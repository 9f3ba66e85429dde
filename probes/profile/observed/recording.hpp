// Observations as text, for --record and --replay. It holds names, lines and counts, and nothing of the
// program's data.
#pragma once

#include <string>
#include <string_view>

#include "probes/profile/observed/observations.hpp"

namespace profile {

std::string recording_of(const Observations& seen);

// Throws std::invalid_argument with a cause that reads on from a file's name.
Observations read_recording(std::string_view text);

}  // namespace profile
