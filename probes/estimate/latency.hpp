// From what workers saw of single turns to percentiles, the parts of a wait, and the share that moved.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "results/model/reading.hpp"
#include "results/model/record.hpp"

namespace probes {

// The latencies of several processes, in ns.
class Latencies {
 public:
  // `pause_ns` is set for a loop in which an event begins only that long after the last has ended. An event
  // that outlasts the usual cycle then also stands for those that it kept from beginning, each of which would
  // have waited until the same moment.
  Latencies(std::span<const std::vector<std::uint64_t>> processes, std::optional<double> pause_ns);

  // Of all events together, so that a stall in one process counts. The interval allows for processes that
  // differ. It is unresolved unless at least ten measured events would lie beyond it.
  [[nodiscard]] results::Reading percentile(const results::Metric& metric, double share) const;
  [[nodiscard]] results::Reading mean() const;
  // The percentiles that are resolved, and the longest.
  [[nodiscard]] std::vector<results::Percentile> distribution() const;

  static std::uint64_t events_needed_for(double share);

 private:
  std::vector<std::vector<double>> processes_;  // each sorted, and none empty
  std::vector<double> all_;
  std::uint64_t measured_ = 0;
};

// What one median has over another, measured in other processes.
results::Reading part_of_wait(const results::Metric& metric, const results::Reading& longer,
                              const results::Reading& shorter);

struct Moves {
  std::uint64_t moves = 0;
  std::uint64_t switches = 0;
};

results::Reading moved_share(std::span<const Moves> processes);

}  // namespace probes
