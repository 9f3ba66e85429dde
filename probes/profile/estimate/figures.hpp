// From observations to the rows and stacks of a profile.
#pragma once

#include "probes/profile/binary/go_binary.hpp"
#include "probes/profile/observations.hpp"
#include "results/model/profile.hpp"

namespace profile {

// Fills in the rows, the stacks and the facts of the sampling.
void add_figures(results::Profile& profile, const Observations& seen, const GoBinary& binary);

}  // namespace profile
