// What a timing worker printed, as the observations that estimate/ takes.
#pragma once

#include "probes/estimate/alone.hpp"
#include "probes/workers/wire.hpp"

namespace probes {

// The records must also hold protocol::kBatchPlan. Each throws std::runtime_error if they do not fit
// together.
Series series_of(const protocol::Records& records, const protocol::SeriesTables& tables,
                 const instruments::Clock& clock, std::uint64_t cpus);
TimedWorker timed_worker_of(const protocol::Records& records, const instruments::Clock& clock,
                            std::uint64_t cpus);
StampedWorker stamped_worker_of(const protocol::Records& records, const instruments::Clock& clock,
                                std::uint64_t cpus);

}  // namespace probes
