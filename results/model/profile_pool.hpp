// Several profiles as one: the runs of a side of an experiment, or the replicas of a service.
#pragma once

#include <string>
#include <vector>

#include "results/model/profile.hpp"

namespace results {

// The facts of `sampling` that an experiment adds to its runs.
inline constexpr const char* round_fact = "round";        // the same for the runs that took turns
inline constexpr const char* procs_fact = "procs_asked";  // by --procs
inline constexpr const char* stopped_fact = "stopped_early";

// In place of a run's id.
inline constexpr const char* pooled_id = "pooled";

struct ProfileSide {
  std::string name;
  std::vector<const Profile*> runs;
};

// A run that was given twice is still one run. Throws std::invalid_argument if the copies disagree.
std::vector<Profile> without_copies(std::vector<Profile> profiles);

std::vector<ProfileSide> sides_by_label(Profiles profiles);

// The sides of an experiment, or else one that has all the profiles as its replicas. Throws
// std::invalid_argument if a side's profiles cannot be pooled.
std::vector<ProfileSide> pools_of(Profiles profiles);

// The runs of an experiment give means, with intervals across runs. Replicas add up.
Profile pooled(const ProfileSide& side);

// The stacks of all runs, with each value multiplied by `factor`. Equal ones are merged.
std::vector<Stack> merged_stacks(const ProfileSide& side, std::vector<Stack> Profile::*stacks, double factor);

// One run's figure, as it counts among others. A line that the run never met has 0, and so has the p99 of a
// layer in which it saw no wait: leaving such runs out would raise the mean.
Reading reading_among_runs(const Profile& profile, const ProfileRow* row, std::string_view group);

}  // namespace results
