// Instructions and locked operations, counted by stepping. It needs no PMU and works under emulation.
#pragma once

#include <vector>

#include "probes/estimate/figure.hpp"
#include "probes/plan/job.hpp"

namespace probes {

// `instructions` and `locked_ops` for each unit of work: the total, the phases and lr_save. Where stepping is
// not possible they are `unavailable`.
std::vector<Figure> count_instructions(const Job& job);

// Why this machine cannot step the job, found by trying.
std::optional<std::string> stepping_problem(const Job& job);

// The switches that stepping sees for each unit that the workload counts. Throws instruments::CannotStep.
double switches_per_unit(const Job& job, std::uint64_t rounds);

}  // namespace probes
