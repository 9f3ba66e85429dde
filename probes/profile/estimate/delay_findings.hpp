// What is worth changing to cut delays. A finding names the root of a stall, and the other layers as its
// effects.
#pragma once

#include "probes/profile/estimate/waits.hpp"

namespace profile {

void add_delay_findings(Findings& findings, const Observations& seen, const Waits& waits);

}  // namespace profile
