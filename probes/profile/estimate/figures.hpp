// From observations to a profile.
#pragma once

#include "probes/profile/observed/observations.hpp"
#include "results/model/profile.hpp"

namespace profile {

// Fills in all but the run's identity and the facts of the tool. Returns whether there was enough to judge.
bool estimate(results::Profile& profile, const Observations& seen);

}  // namespace profile
