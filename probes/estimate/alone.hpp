// Each phase on its own: the time between fenced clock reads, less the cost of the reads.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "probes/estimate/total.hpp"
#include "probes/instruments/stamps/stamps.hpp"

namespace probes {

struct StampedWorker {
  struct Batch {
    int lengthened = SPAN_NONE;  // the span to which the known-answer hooks added cycles
    instruments::SpanTotals spans;
  };

  Series series;
  std::vector<Batch> batches;  // by Series::Entry::row
  std::uint64_t threads = 1;   // that switched
  std::size_t link_order = 0;
  Distance distance = {};
};

constexpr int span_of(Phase phase) { return phase + SPAN_G_TO_G0; }
static_assert(span_of(kOutside) == SPAN_OUTSIDE && span_of(kIdle) == SPAN_IDLE);

// A worker's time for each unit of work, in the phases that it met. All are absent if too little was quiet.
using AloneByPhase = std::array<std::optional<double>, kPartCount>;
AloneByPhase alone_of(const StampedWorker& worker, const Conditions& conditions, results::Unit unit,
                      int lengthened = SPAN_NONE);

bool has_enough(std::span<const StampedWorker> workers, const Conditions& conditions);

// The cycles by which each phase (inner) moved when one (outer) was made instruments::stamps::kAddedCycles
// longer.
class KnownAnswers {
 public:
  static constexpr int kPhases = kOutside + 1;
  using Moves = std::array<std::array<double, kPhases>, kPhases>;

  explicit KnownAnswers(const Moves& moves, std::optional<double> zero_error = {})
      : moves_(moves), zero_error_(zero_error) {}
  // Nothing if too few workers were quiet.
  static std::optional<KnownAnswers> of(std::span<const StampedWorker> workers, const Conditions& conditions);

  [[nodiscard]] double moved(int lengthened, int phase) const { return moves_.at(lengthened).at(phase); }
  // What a span of ZERO_CHECK_CYCLES read beyond that. The oldest recordings have none.
  [[nodiscard]] std::optional<double> zero_error() const { return zero_error_; }
  [[nodiscard]] bool is_right(int lengthened, int phase) const;
  [[nodiscard]] bool passed() const;
  // By how many cycles the stamps may misread a phase of this length, going by what they got wrong here.
  [[nodiscard]] double error(Phase phase, double cycles) const;

 private:
  Moves moves_;
  std::optional<double> zero_error_;
};

// alone_ns or alone_cycles of a phase. Without known answers nothing vouches for it, and it is `disturbed`.
Reading alone_reading(std::span<const StampedWorker> workers, const Conditions& conditions,
                      const std::optional<KnownAnswers>& answers, Phase phase, const Metric& metric);

}  // namespace probes
