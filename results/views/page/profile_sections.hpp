// The parts of a profile's page that are no tables. Each is HTML, and empty if there is nothing to show.
#pragma once

#include <string>

#include "results/model/profile.hpp"

namespace results {

// The lines around a finding, if its file is a Go source on this machine now.
std::string source_section(const ProfileFinding& finding);

std::string timeline_section(const Profile& profile);

}  // namespace results
