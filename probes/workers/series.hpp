// What the timing and the stamped worker share: the plan that they are given, and how they print batches.
#pragma once

#include <span>
#include <string_view>

#include "probes/instruments/clock/batches.hpp"
#include "probes/workers/request.hpp"

namespace worker {

inline instruments::BatchPlan batch_plan(const Request& request) {
  return {request.number("batch_ticks"), request.number("chain_turns"), request.number("check_turns"),
          request.number("dither_turns")};
}

inline void print_batches(std::string_view name, std::span<const instruments::Batch> batches) {
  for (const instruments::Batch& batch : batches) {
    print_record(name, {batch.check, batch.chain, batch.empty, batch.work, batch.units});
  }
}

}  // namespace worker
