// What `wakeup` is on every runtime. A sender that never blocks sends the time at fixed intervals, whether or
// not the last has arrived, so a slow wake-up hides no others. The receiver must run on the other CPU.
#pragma once

#include <cstdint>

#include "probes/workloads/workload.hpp"

namespace workloads {

// Long enough for the receiver's thread to have gone back to sleep.
constexpr std::int64_t kWakeupIntervalNs = 200'000;
// Sends that can be under way.
constexpr std::int64_t kWakeupBacklog = 4096;

inline Scenario describe_wakeup(std::string_view name, std::string_view summary, std::uint64_t goroutines) {
  Scenario scenario;
  scenario.name = name;
  scenario.summary = summary;
  scenario.per = "wakeup";
  scenario.goroutines = {goroutines, goroutines, goroutines};
  scenario.procs = {2, 2, 2};
  scenario.no_phases = "this is the wait for a switch, not the switch";
  scenario.timing_dependent = scenario.waits = true;
  scenario.latency.emplace().paced = true;
  return scenario;
}

}  // namespace workloads
