// How far apart two CPUs are just now. A hypervisor may move them at any time, whatever layout it reports.
#pragma once

#include <optional>

namespace instruments {

// The nanoseconds that a cache line takes from one CPU to the other. Nothing if the two could not be had at
// once. Takes about 0.3 ms, and leaves the calling thread on `first`.
std::optional<double> transfer_ns(int first, int second);

}  // namespace instruments
