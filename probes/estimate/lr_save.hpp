// The time that arm64 spends on gobuf.lr: `bare` with its three instructions, less `bare` without them.
#pragma once

#include <span>
#include <vector>

#include "probes/estimate/total.hpp"

namespace probes {

// The workers of one layout of the code.
struct LrLayout {
  std::vector<TimedWorker> with;
  std::vector<TimedWorker> without;
};

// Moving code by a few bytes can change a loop's time by more than three instructions do. So each variant is
// built in several layouts, and `with` and `without` hold one cost for each. The same code in another layout
// is the control, and the figure is `unresolved` unless it stands clear of that.
Reading lr_save_reading(const Metric& metric, std::span<const double> with, std::span<const double> without);
Reading lr_save_reading(const Metric& metric, std::span<const LrLayout> layouts,
                        const Conditions& conditions);

}  // namespace probes
