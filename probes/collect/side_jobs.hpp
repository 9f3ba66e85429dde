// What is measured beside a job, on another scenario or at another size.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "probes/collect/timed_job.hpp"
#include "probes/estimate/lr_save.hpp"

namespace probes {

// The known-answer workers of the job's subject. They check the instrument, so they run its simplest switch.
std::vector<StampedWorker> run_known_answers(const Job& job, Bench& bench, const Budget& budget);

// `bare` with and without the moves of gobuf.lr. Only for arm64 hardware.
std::vector<LrLayout> run_lr_layouts(const Job& job, Bench& bench);

// What one more goroutine adds to the resident memory, where the job has enough of them to ask. `own_bytes`
// is what the job's timed workers held.
std::optional<Figure> weigh_goroutines(const Job& job, std::span<const double> own_bytes);

}  // namespace probes
