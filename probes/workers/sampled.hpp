// The sampled series. It comes first, with or without samples, and so also warms the worker up.
#pragma once

#include "probes/workers/request.hpp"

namespace worker {

void take_samples(const Request& request, workloads::Workload& workload, std::uint64_t rounds);

}  // namespace worker
