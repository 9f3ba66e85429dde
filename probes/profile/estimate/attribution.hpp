// What a stack says about switching. Frames come the innermost first.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "probes/profile/binary/function_table.hpp"
#include "results/model/phases.hpp"

namespace profile {

using Frames = std::span<const Frame>;

struct Work {
  results::Phase phase;
  std::string_view activity;
  // In the scheduler, the reason for the stop as far as the thread's own stack tells. It may be empty.
  std::string_view entry;
};

// Nothing if the stack is no part of a switch.
std::optional<Work> work_of(Frames thread);

// The activity that every switch passes through once.
inline constexpr std::string_view kRunQueue = "run_queue";

// Whether the activity can put a thread to sleep, or wake one.
bool enters_kernel(std::string_view activity);

// `goroutine` may be empty. Empty if the reason is not known.
std::string_view reason_of(const Work& work, Frames goroutine);

// The frame to show the user: the innermost in their own code, or failing that, the nearest to it.
const Frame* site_of(Frames goroutine);

// "main.worker pool.go:41"
std::string site_name(const Frame& frame);

// The runtime counts some other work as an arrival at "running". For a stack in such work, this is the most
// arrivals that a second of it can make; for any other, 0.
double false_arrival_rate(Frames thread);

inline constexpr double kHighestFalseArrivalRate = 1 / 200e-9;  // growing the smallest stack

}  // namespace profile
