// The runtimes that can be measured, and their scenarios.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "probes/workloads/workload.hpp"

namespace workloads {

struct Runtime {
  std::string_view name;
  std::string_view summary;
  std::span<const Scenario> (*scenarios)();
  // Null for go, whose version is that of the toolchain and whose scenarios are hosted by a Go program.
  std::string (*version)();
};

std::span<const Runtime> runtimes();

// Each scenario that any runtime has, as the first of them describes it.
std::vector<const Scenario*> all_scenarios();

// The name of a scenario that has a duration, such as sleep/100us; just sleep for the usual one.
std::string name_lasting(std::string_view scenario, std::chrono::nanoseconds duration);

// Null if there is none.
const Runtime* find_runtime(std::string_view name);
const Scenario* find_scenario(std::string_view runtime, std::string_view name);

}  // namespace workloads
