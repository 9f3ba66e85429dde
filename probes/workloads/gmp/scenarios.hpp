// The scenarios of the built-in runtime.
#pragma once

#include <cstddef>
#include <span>

#include "probes/workloads/workload.hpp"

// Writes to each cache line of a goroutine's working set. It calls nothing, and `size` is not 0.
extern "C" void gmp_touch(void* memory, std::size_t size);

namespace workloads {

// The shortest wait that an idle Go program keeps to, because its poller counts in milliseconds.
constexpr std::chrono::milliseconds kUsualSleep{1};

std::span<const Scenario> gmp_scenarios();

}  // namespace workloads
