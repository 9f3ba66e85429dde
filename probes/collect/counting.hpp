// Performance counters for a job: totals from the probe-free path, and phases from reads at their borders.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace probes {

struct Job;
struct Figure;

struct EventInfo {
  std::string name;
  std::string pmu;  // "perf" for the kernel's generic names
  std::string summary;
};

// The events to count on this CPU. With none requested, they are those of the defaults that can be counted,
// which without a PMU is none. Throws std::invalid_argument for an unknown name.
std::vector<std::string> resolve_events(const std::vector<std::string>& requested, int cpu);

// The names that libpfm4 has for this CPU, less the generic ones that it cannot count.
std::vector<EventInfo> list_events(int cpu);

// Why there are no hardware counters on this CPU, with the smallest fix; nothing if there are.
std::optional<std::string> counters_problem(int cpu);

// The "perf:NAME" figures of the total and of each phase. One that cannot be counted is `unavailable`.
std::vector<Figure> count_events(const Job& job, const std::vector<std::string>& events);

}  // namespace probes
