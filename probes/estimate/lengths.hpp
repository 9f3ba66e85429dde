// The policy's lengths, in the ticks and turns of one machine.
#pragma once

#include "probes/estimate/shape.hpp"
#include "probes/instruments/clock/batches.hpp"

namespace probes {

instruments::BatchPlan batch_plan(const instruments::Clock& clock, const Shape& shape, bool stamped = false);

// One stretch, or else the work of a long worker that takes `long_ns` together with its control.
instruments::SeriesPlan series_plan(const instruments::Clock& clock, const Shape& shape, std::uint64_t rounds,
                                    double long_ns = 0);
// Half of that control: it runs once before the worker and once after it.
instruments::SeriesPlan control_plan(const instruments::Clock& clock, const Shape& shape, double long_ns);
instruments::SeriesPlan stamped_series_plan(const instruments::Clock& clock, const Shape& shape);

}  // namespace probes
