// Work on several Ps costs more the farther apart its CPUs are, and a hypervisor moves them. So a job's
// figures come from the workers that ran at one distance, and say which.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "probes/estimate/figure.hpp"

namespace probes {

// What a cache line took between a job's CPUs, just before a worker and just after it. With one CPU, or where
// the gauge failed, there is nothing, which fits any distance.
struct Distance {
  std::optional<double> before_ns;
  std::optional<double> after_ns;

  [[nodiscard]] bool is_at(std::optional<double> ns) const;
};

template <typename Worker>
std::vector<Distance> distances_of(const std::vector<Worker>& workers) {
  std::vector<Distance> distances;
  distances.reserve(workers.size());
  for (const Worker& worker : workers) distances.push_back(worker.distance);
  return distances;
}

// The median of the workers during which the CPUs stayed where they were or, if there are none, of all.
std::optional<double> usual_distance(std::span<const Distance> distances);

// transfer_ns, from the workers at the usual distance.
Figure transfer_figure(std::span<const Distance> distances);
Figure transfer_figure(const Reading& reading);

}  // namespace probes
