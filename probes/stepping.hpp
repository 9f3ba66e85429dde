// Instructions and locked operations, counted by stepping. It needs no PMU and works under emulation.
#pragma once

#include <optional>
#include <vector>

#include "probes/job.hpp"

namespace probes {

// `instructions` and `locked_ops` for each unit of work: the total, the phases and lr_save. Where stepping is not
// possible they are `unavailable`.
std::vector<Figure> count_instructions(const Job& job);

// For a runtime that cannot count its own switches. Nothing if stepping cannot count them either.
std::optional<double> switches_per_unit(const Job& job);

}  // namespace probes
