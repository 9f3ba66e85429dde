// What the two counting workers share.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "probes/instruments/counters/counters.hpp"
#include "probes/workers/request.hpp"

namespace worker {

// Warms the workload up, and returns how many rounds take about `length`.
std::uint64_t rounds_lasting(workloads::Workload& workload, std::chrono::nanoseconds length);

// The body of main. `work` gets the events that events= names. If it throws CannotCount, the reason is
// printed as protocol::kRefused.
int serve_events(int argc, char** argv,
                 const std::function<void(const Request&, std::span<const instruments::Event>)>& work);

}  // namespace worker
