// The time that arm64 spends on gobuf.lr: `bare` with its three instructions, less `bare` without them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "probes/estimate/figure.hpp"
#include "probes/estimate/quiet.hpp"
#include "probes/instruments/clock/clock.hpp"
#include "probes/plan/job.hpp"

namespace probes {

// Moving code by a few bytes can change a loop's time by more than three instructions do. So each variant is
// built in several layouts, and `with` and `without` hold one cost for each. The same code in another layout
// is the control, and the figure is `unresolved` unless it stands clear of that.
Figure lr_save_figure(const Metric& metric, std::span<const double> with, std::span<const double> without);

// `alone_ns` and `alone_cycles`, on the job's CPU. Only for arm64 hardware.
std::vector<Figure> time_lr_save(const Job& job, const instruments::Clock& clock, QuietFloor& floor);

std::vector<Figure> absent_lr_save(const Reading& absence);

}  // namespace probes
