// The gzipped profile.proto that `go tool pprof` opens.
#pragma once

#include <span>
#include <string>

#include "results/model/stacks.hpp"

namespace results {

// The format holds only integers, so values are rounded. Scale small ones first.
std::string pprof_bytes(const StackProfile& profile);

// Stacks with one value each, in ns.
struct CpuSamples {
  std::span<const Stack> cpu;
  std::span<const Stack> waits;
  std::int64_t period_ns = 0;
  std::int64_t started_unix_ns = 0;
};

// With the columns of Go's own CPU profile, so that the two can be merged and `go build -pgo` takes it. Waits
// add a third. `head` has neither columns nor stacks.
std::string cpu_pprof_bytes(StackProfile head, const CpuSamples& samples);

}  // namespace results
