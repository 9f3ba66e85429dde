// Each phase on its own: the time between fenced clock reads, less the cost of the reads.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "probes/estimate/figure.hpp"
#include "probes/estimate/quiet.hpp"
#include "probes/instruments/stamps/stamps.hpp"
#include "probes/plan/job.hpp"
#include "probes/subjects/borders.hpp"

namespace probes {

struct StampedWorker {
  struct Batch {
    int lengthened = SPAN_NONE;  // the span to which the known-answer hooks added 300 more cycles
    instruments::SpanTotals spans;
  };

  Series series;
  std::vector<Batch> batches;  // one for each entry of the series
  std::uint64_t threads = 1;   // that switched
};

StampedWorker run_stamped_worker(const Job& job, const instruments::Clock& clock, bool known_answer);

// A phase's time for each unit of work, one number for each worker that kept enough batches and met the
// phase.
struct Alone {
  std::vector<double> ns;
  std::vector<double> cycles;
};
using AloneByPhase = std::array<Alone, kPartCount>;

AloneByPhase alone_of(std::span<const StampedWorker> workers, const instruments::Clock& clock,
                      const Filter& filter, int lengthened = SPAN_NONE);

// `unresolved` unless the whole interval lies above zero and, for a phase shorter than the counter's `step`,
// is narrow. There, a wide one means that rounding has not averaged out.
Figure alone_figure(Phase phase, const Metric& metric, std::vector<double> samples, double step);

constexpr int span_of(Phase phase) { return phase + SPAN_G_TO_G0; }
static_assert(span_of(kOutside) == SPAN_OUTSIDE && span_of(kIdle) == SPAN_IDLE);

}  // namespace probes
