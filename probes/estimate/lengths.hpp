// The policy's lengths, in the ticks and turns of one machine.
#pragma once

#include "probes/estimate/shape.hpp"
#include "probes/instruments/clock/batches.hpp"

namespace probes {

instruments::BatchPlan batch_plan(const instruments::Clock& clock, const Shape& shape, bool stamped = false);

// One stretch, or else a watch of that length.
instruments::SeriesPlan series_plan(const instruments::Clock& clock, const Shape& shape, std::uint64_t rounds,
                                    double watch_ns = 0);
instruments::SeriesPlan stamped_series_plan(const instruments::Clock& clock, const Shape& shape);

}  // namespace probes
