// Sets profiles against each other. docs/profile-compare.md has the rules.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "results/model/profile_comparison.hpp"

namespace results {

// An empty `metric` is CPU time for each unit. Both throw std::invalid_argument for what cannot be judged.
ProfileComparison compare_profiles(const std::vector<ProfileSide>& sides, std::string_view metric = {},
                                   Against against = Against::first);
Gate gate_of(const ProfileComparison& comparison, double limit, bool metric_chosen);

// The name that `after` has for each site of `before` whose number an edit has changed. One that is gone,
// and whose number another line has taken, gets a name of its own.
std::map<std::string, std::string> moved_lines(const ProfileSide& before, const ProfileSide& after);

}  // namespace results
