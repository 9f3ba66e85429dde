// Every threshold by which observations become figures and findings. docs/profile-method.md gives the method.
#pragma once

#include <cstddef>
#include <cstdint>

namespace profile::policy {

// Standard errors on each side of a 95% interval.
constexpr double kZ = 1.96;

// The least that a figure needs.
constexpr std::uint64_t kFewestSamples = 100;
constexpr double kLeastCpuSeconds = 0.2;
constexpr double kFewestTracked = 30;  // switches that the runtime recorded
constexpr double kFewestInTail = 10;   // of those, beyond a percentile
constexpr std::uint64_t kFewestLooks = 50;

// A figure is disturbed if more than this share of what it should cover went unseen.
constexpr double kMostUnseen = 0.05;

// The runtime's record of waits is not believed if it and the looks are further apart than this factor. A
// goroutine can be ready for this long without standing in a queue.
constexpr double kWaitsAgree = 1.5;
constexpr double kUnqueuedSeconds = 2e-6;

// The runtime records these as it does a switch. They take at least this much CPU time each.
constexpr double kShortestGrowthSeconds = 200e-9;
constexpr double kShortestCollectorTurnSeconds = 5e-6;  // an assist scans at least 64 KiB

// The most CPU time that running one timer is taken to cost. The rest of the heap's work is for its setters.
constexpr double kDearestFiringSeconds = 20e-6;

// A cost is a finding from this share of the CPU time on, and a delay from this share of the wall time.
constexpr double kTellingShare = 0.05;
// Where all switching takes this much, a smaller part of it is worth naming.
constexpr double kMuchSwitching = 0.15, kTellingPart = 0.025;
// Most programs spend something on memory and in C, so those must take more.
constexpr double kTellingRestShare = 0.2;
constexpr std::size_t kMostFindings = 5;

// Below this share of one CPU a program is idle, and what matters is how often its timers wake it.
constexpr double kIdleCpus = 0.1;
constexpr double kTellingWakeUps = 50;  // a second
// Below this share of one CPU, waiting for the network is what a server is meant to do.
constexpr double kBusyCpus = 0.5;
// A program is short of CPU if no P is idle for this share of the time.
constexpr double kSaturated = 0.9;

// One layer is the root of another's waits only if those are at most so many times as long as its own.
constexpr double kLongestEffect = 5;
// A part is named in a finding from this share of its whole on.
constexpr double kNamedShare = 0.15;

}  // namespace profile::policy
