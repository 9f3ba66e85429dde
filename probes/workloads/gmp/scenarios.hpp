// The scenarios of the built-in runtime.
#pragma once

#include <cstddef>
#include <span>

#include "probes/workloads/workload.hpp"

// Writes to each cache line of a goroutine's working set. It calls nothing.
extern "C" void gmp_touch(void* memory, std::size_t size);

namespace workloads {

std::span<const Scenario> gmp_scenarios();

}  // namespace workloads
