// What switching costs in one Go program. docs/profile.md describes the stored form.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/model/record.hpp"
#include "results/model/stacks.hpp"

namespace results {

// The name of a group's row for what could not be placed.
inline constexpr std::string_view not_placed = "(not placed)";

// The site of a goroutine that had already resumed, so that only its go statement is known.
std::string resumed_site(std::string_view creator);
// False for that, and for not_placed.
bool is_line(std::string_view site);

struct ProfileRow {
  std::string group;
  std::string name;
  std::string metric;
  Reading reading;

  bool operator==(const ProfileRow&) const = default;
};

struct Profile {
  std::string run_id;
  std::string label;
  std::string program;
  std::string runtime_version;
  Facts tool;
  Facts machine;
  Facts sampling;
  std::vector<std::string> notes;
  std::vector<ProfileRow> rows;  // within a group, the largest first
  // One value each, in ns of CPU time. Those that are part of a switch have labels, and the others none.
  std::vector<Stack> stacks;

  [[nodiscard]] Reading total(std::string_view metric) const;
  [[nodiscard]] std::vector<const ProfileRow*> group(std::string_view name,
                                                     std::string_view metric = "cpu_share") const;
};

// Whether switching matters, the most that removing it could save, and where to look first.
std::vector<std::string> verdict_of(const Profile& profile);

}  // namespace results
