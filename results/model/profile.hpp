// What one Go program pays for its switches, in CPU time and in delay. docs/profile-reference.md describes
// the stored form.
#pragma once

#include <array>
#include <optional>
#include <span>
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
// False for every name in brackets, such as those two.
bool is_line(std::string_view site);

// The layers in which ready work waits. Where several are late at once, the first is the root.
enum Layer { kThrottled, kStoppedWorld, kKernelQueue, kPoll, kRunQueue, kTimers, kLayerCount };
inline constexpr std::array<std::string_view, kLayerCount> kLayerNames{
    "throttled", "stopped_world", "kernel_queue", "poll", "run_queue", "timers"};

struct ProfileRow {
  std::string group;
  std::string name;
  std::string metric;
  Reading reading;
  std::optional<Estimate> withdrawn{};  // what a file held against its status; it is kept, and never used

  bool operator==(const ProfileRow&) const = default;
};

// Something that is worth changing.
struct ProfileFinding {
  std::string cause;   // the name of an activity, of a delay, or of a row of `rest`
  std::string site;    // as in "main.worker pool.go:41"; empty if it is no line of the program's
  std::string text;    // what was measured, how sure that is, and what usually helps
  std::string file{};  // the site's whole path, as the compiler saw it
  std::uint32_t line = 0;

  bool operator==(const ProfileFinding&) const = default;
};

// A stretch of the timeline. Times are seconds from the start of the profile.
struct Period {
  double start = 0;
  double seconds = 0;
  double ready = 0;       // goroutines, on average
  double busy_procs = 0;  // Ps, on average
  std::array<double, kLayerCount> longest_ns{};

  bool operator==(const Period&) const = default;
};

// A time in which ready work waited without a break.
struct Moment {
  double start = 0;
  double seconds = 0;
  std::string cause;                 // a layer
  std::vector<std::string> holders;  // the functions that had the Ps, the most often seen first

  bool operator==(const Moment&) const = default;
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
  // One value each, in ns of CPU time. Those that are part of a switch have the labels activity, phase and
  // reason. The others have the label rest or, from release 0.2.0, none.
  std::vector<Stack> stacks;
  std::vector<Stack> waits{};              // where ready goroutines stood; one value each, in ns of waiting
  std::vector<ProfileFinding> findings{};  // the most important first
  std::vector<std::string> verdict{};      // the findings' texts, and then what else there is to say
  std::vector<Period> timeline{};          // in order; a stretch that was not seen has no period
  std::vector<Moment> moments{};           // the longest first

  [[nodiscard]] Reading total(std::string_view metric) const;
  [[nodiscard]] std::vector<const ProfileRow*> group(std::string_view name,
                                                     std::string_view metric = "cpu_share") const;
};

using Profiles = std::span<const Profile>;

// Empty if the stack has no such label.
std::string_view label_of(const Stack& stack, std::string_view name);
inline bool is_switching(const Stack& stack) { return !label_of(stack, "phase").empty(); }

}  // namespace results
