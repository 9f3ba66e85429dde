// What a job's observing workers saw, whether that is enough, and the figures that it comes to.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "probes/estimate/distance.hpp"
#include "probes/estimate/figure.hpp"
#include "probes/estimate/latency.hpp"
#include "probes/estimate/stopping.hpp"

namespace probes {

// What there is to see in a job. workloads::Latency has the meanings.
struct Observables {
  bool moves = false;
  bool latency = false;
  bool paced = false;
  std::optional<double> pause_ns = {};
  std::vector<Metric> stages = {};

  [[nodiscard]] bool anything() const { return moves || latency; }
};

struct ObservedWorker {
  std::vector<std::uint64_t> latencies_ns;
  std::optional<Moves> moves;
  bool intruded = false;
  Distance distance = {};
};

struct Observations {
  Observables observables;
  std::vector<ObservedWorker> workers;
  std::vector<std::vector<ObservedWorker>> stages;  // those of each stage but the last
  std::optional<double> timed_distance = {};        // that of the job's total, if it was timed

  // Workers at another distance than this do not count.
  [[nodiscard]] std::optional<double> distance() const;
  // How long the next worker observes, if there is to be one.
  [[nodiscard]] std::optional<std::chrono::nanoseconds> next_length(const Budget& budget,
                                                                    std::chrono::nanoseconds spent) const;
  [[nodiscard]] Figures figures() const;
};

// The same rows with no values.
Figures absent_observations(const Observables& observables, const Reading& absence);

}  // namespace probes
