// The runtimes that can be measured, and their scenarios.
#pragma once

#include <span>
#include <string>
#include <string_view>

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

// Null if there is none.
const Runtime* find_runtime(std::string_view name);
const Scenario* find_scenario(std::string_view runtime, std::string_view name);

}  // namespace workloads
