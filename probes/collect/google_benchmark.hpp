// The in-process workloads as a Google Benchmark program. An iteration is one unit of work.
#pragma once

#include <string>
#include <vector>

namespace probes {

// Throws std::invalid_argument for a flag that the library does not know or a filter that matches nothing,
// and std::runtime_error after the run if a workload failed.
void run_google_benchmark(std::vector<std::string> flags);

}  // namespace probes
