// Profiles, lined up as the measurements of `switch` are, so that they share its statistics and its gate.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "results/model/comparison.hpp"
#include "results/model/profile_pool.hpp"

namespace results {

// The metrics that only a comparison has. Each is of the total, but for the last.
inline constexpr std::string_view worst_delay_metric = "delay_p99_ns";
inline std::string p99_metric(std::string_view layer) { return std::string(layer) + "_p99_ns"; }
inline std::string waiting_metric(std::string_view layer) { return std::string(layer) + "_ns_per_op"; }
inline constexpr std::string_view part_metric = "part_ns_per_op";

// In place of a phase, a row that is no total has its group and its name: "site:main.f f.go:3".
inline std::string part_name(const std::string& group, const std::string& name) { return group + ':' + name; }

struct ProfileComparison {
  struct Source {
    const Profile* profile;
    std::vector<ProfileFinding> findings;  // with each site as the last side names it
  };

  ProfileComparison() = default;
  ProfileComparison(ProfileComparison&&) = default;  // a copy's figures would refer to these runs

  [[nodiscard]] ProfileSide side_of(const Entry& entry) const {
    ProfileSide side{figures.sides[entry.side].name, {}};
    for (const Measurement& one : entry.cohort.members) side.runs.push_back(sources.at(one.run).profile);
    return side;
  }

  std::deque<Run> runs;
  std::map<const Run*, Source> sources;
  Comparison figures;
};

}  // namespace results
