// What is worth changing to save CPU time.
#pragma once

#include "probes/profile/estimate/costs.hpp"
#include "probes/profile/estimate/hand_offs.hpp"

namespace profile {

void add_cost_findings(Findings& findings, const Observations& seen, const Costs& costs,
                       const HandOffs& hand_offs, Sites& sites);

}  // namespace profile
