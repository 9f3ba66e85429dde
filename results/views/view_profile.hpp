// A profile for people to read.
#pragma once

#include <string>

#include "results/model/output.hpp"
#include "results/model/profile.hpp"

namespace results {

std::string write_profile_table(const Profile& profile, Style style);
std::string write_profile_markdown(const Profile& profile, Style style);
std::string write_profile_html(const Profile& profile, Style style);

}  // namespace results
