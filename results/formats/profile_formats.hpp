// A profile for other programs to read, and for gmpbench to read back.
#pragma once

#include <string>
#include <string_view>

#include "results/model/output.hpp"
#include "results/model/profile.hpp"

namespace results {

std::string write_profile_csv(const Profile& profile, Style style);
std::string write_profile_json(const Profile& profile, Style style);
std::string write_profile_pprof(const Profile& profile, Style style);

// Whether the text is JSON whose "kind" is "profile". It may still be faulty.
bool is_profile(std::string_view text);

// Throws std::invalid_argument with a cause that reads on from a file's name.
Profile read_profile(std::string_view text);

}  // namespace results
