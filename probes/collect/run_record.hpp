// From jobs and their figures to the records of a run.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "probes/estimate/figure.hpp"
#include "probes/plan/job.hpp"
#include "results/model/record.hpp"

namespace probes {

// A run with no rows yet, and with the facts of the tool and the machine. `cpus_allowed` is from before any
// pinning.
results::Run empty_run(std::span<const Job> jobs, std::set<int> cpus_used, std::size_t cpus_allowed);

// `label` is the run's, or empty for the CPU model.
std::vector<results::Row> rows_of(const Job& job, const Figures& figures, const std::string& run_id,
                                  const std::string& label, std::optional<double> quiet_floor);

}  // namespace probes
