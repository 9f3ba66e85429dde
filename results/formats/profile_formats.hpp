// A profile for other programs to read, and for gmpbench to read back.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/model/output.hpp"
#include "results/model/profile.hpp"

namespace results {

std::string write_profile_json(const Profile& profile, Style style);
std::string write_profile_pprof(const Profile& profile, Style style);

// Every row of every run.
std::string write_profiles_csv(Profiles runs, Style style);
// Every run whole, after what they come to: `pools` has a profile for each side.
std::string json_of_runs(Profiles runs, Profiles pools, const std::vector<std::string>& verdict);
struct ProfileSide;
std::string benchstat_of_sides(std::span<const ProfileSide> sides);

// Whether the text is JSON whose "kind" is "profile". It may still be faulty.
bool is_profile(std::string_view text);

// One for each run in the file. Throws std::invalid_argument with a cause that reads on from a file's name.
std::vector<Profile> read_profiles(std::string_view text);

}  // namespace results
