// Every choice that turns observations into figures, each with its reason. docs/method.md has the principles.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "probes/instruments/machine/core_id.hpp"

namespace probes::policy {

using namespace std::chrono_literals;

// ---- The loop

// At least this long, and this many steps of the counter, so that rounding is a small part of it.
struct Length {
  double ns;
  double steps;
};

// Short enough to fit between a sibling's bursts, and long enough for the scheduler's periodic work.
constexpr Length kBatch{15e3, 1000};
// Other Ps fall asleep during a gauge, and waking them must be a small part of a batch.
constexpr Length kBatchOfSeveralPs{2e6, 1000};
constexpr Length kChain{4e3, 400};
constexpr Length kCheck{2e3, 200};
// After so long a batch the gauges start cold, and only longer ones still come within kQuietMargin.
constexpr double kGaugeFactorOfSeveralPs = 3;
constexpr Length kDither{50, 8};
// Stamps slow the loop, and a batch must still hold many switches.
constexpr double kStampedBatchFactor = 2;
// Several cache and TLB misses fit in a span of straight-line code this long, and no interrupt does.
constexpr double kInterruptedSpanNs = 2000;

// In a program's first milliseconds, sysmon wakes every 20 µs. That is no lasting cost.
constexpr double kWarmUpNs = 6e6;
// A short worker's own figure settles within this; what remains is the spread between workers.
constexpr double kShortSeriesNs = 2e6;
// A long worker's stretches, each with the kernel's accounts, last at least this: more than fits between a
// hog's turns.
constexpr double kStretchNs = 4e6;
// A stamped worker needs many spans to resolve below the step, and a known-answer worker five times as many.
constexpr Length kStamped{8e6, 800'000};
// Where CPUs idle, only their idle time shows an intruder, and the kernel gives that in steps of 10 ms. A
// signal seldom comes there, so a sampled series is this long too.
constexpr double kIdlingStretchNs = 40e6;
// A long worker gauges only the end of a stretch, as long as so many batches, which is enough to show a
// sibling that comes and goes. Time in the gauges is time in which a background thread goes unseen, and in
// which timers pile up.
constexpr std::uint64_t kGaugedBatches = 48;
// The control has no slow paths to find, and needs less of a long worker's time than the work.
constexpr double kControlShare = 0.25;

// ---- The core's speed

// Chains on each side that a batch's speed is taken from. The speed changes far more slowly than that.
constexpr std::size_t kNeighbourChains = 4;

// ---- A quiet core

// Checks of a quiet core agree to 1%, and a busy sibling adds 10 to 100%. Chains that are this much slower
// than their stretch's were held up too, and would make a check read low.
constexpr double kQuietMargin = 0.03;
// The floor is the lowest level with kFewestSamples checks within that margin. So few are enough because,
// beside a sibling that rarely rests, it is better to find the floor and be `disturbed` than to miss it.
// Slowed chains can put a few checks just below the floor, so the densest level within this wins.
constexpr double kFloorReach = 0.1;

// A sibling that never rests gives a steady floor too, and only the core's known width shows it to be false.
struct KnownFloor {
  instruments::Vendor vendor;
  std::uint64_t family;
  std::uint64_t first_model;
  std::uint64_t last_model;
  double cycles_a_nop;
  bool needs_avx2 = false;
};
using enum instruments::Vendor;
// The first line that fits counts. Family and model name a core, since hypervisors hide features. Zen 3 to 5
// were measured, and the others are from the InstLatx64 instruction dumps.
inline constexpr std::array kKnownFloors{
    KnownFloor{kAmd, 26, 0x00, 0xff, 0.133},        // Zen 5
    KnownFloor{kAmd, 25, 0x10, 0x1f, 0.086},        // Zen 4
    KnownFloor{kAmd, 25, 0x60, 0xaf, 0.086},        // Zen 4
    KnownFloor{kAmd, 25, 0x00, 0xff, 0.169},        // Zen 3
    KnownFloor{kAmd, 23, 0x30, 0xaf, 0.21},         // Zen 2
    KnownFloor{kAmd, 23, 0x00, 0xff, 0.25},         // Zen
    KnownFloor{kIntel, 6, 0x8f, 0x8f, 0.181},       // Sapphire Rapids
    KnownFloor{kIntel, 6, 0xcf, 0xcf, 0.181},       // Emerald Rapids
    KnownFloor{kIntel, 6, 0xad, 0xae, 0.181},       // Granite Rapids
    KnownFloor{kIntel, 6, 0x97, 0x9a, 0.20},        // Alder Lake; this and the next three by their E-cores
    KnownFloor{kIntel, 6, 0xaa, 0xac, 0.20},        // Meteor Lake
    KnownFloor{kIntel, 6, 0xb7, 0xba, 0.20},        // Raptor Lake
    KnownFloor{kIntel, 6, 0xbe, 0xbf, 0.20},        // Alder Lake N, Raptor Lake S
    KnownFloor{kIntel, 6, 0x8c, 0x8d, 0.29},        // Tiger Lake
    KnownFloor{kIntel, 6, 0x00, 0xff, 0.25, true},  // any other, from Haswell on
};
// Well above a quiet core's scatter, and well below the doubling that a busy sibling brings.
constexpr double kFloorHeadroom = 1.25;

// ---- A CPU to itself

// The share of a stretch that others may take. Up to there the control accounts for it.
constexpr double kMostIntrusion = 0.02;
// A steady hog leaves a few short stretches alone, and a long slow path fits in none of them.
constexpr double kLeastTimeAlone = 0.25;
// The way into idle and out of it is booked to nobody. Where threads slept often, it came to 2 to 6 µs
// for each sleep, and in the shortest sleeps to half of the idle time.
constexpr double kUnbookedNsASleep = 10e3;

// ---- A cache to itself

// A turn goes through a G, the top of a stack, a sudog and a channel.
constexpr std::uint64_t kBytesATurn = 1024;
// The second-level cache of most cores. A larger job waits for one that the checks do not see.
constexpr std::uint64_t kOwnCacheBytes = 512 << 10;
// A neighbour there only ever adds time, so the fastest kLeastQuietShare of the workers are the nearest to
// quiet. In quiet spells the estimate lay 1 to 5% above them, and beside neighbours 20 to 200%.
constexpr double kMostAboveFastWorkers = 0.1;

// ---- One distance between the CPUs

// Cores that share a cache give values of transfer_ns up to twice apart. Another cache gave 4 to 7 times as
// much.
constexpr double kDistanceFactor = 2.5;

// ---- Estimates

// A mean across workers leaves out this share at each end, as does one of the stamps' batches.
constexpr double kTrim = 0.2;
// A worker's usual cost leaves out more of its batches. A sysmon that got a late start still interrupts a
// third of them.
constexpr double kBatchTrim = 0.4;
// If a smaller share of the batches or workers looks quiet, they are mostly flukes.
constexpr double kLeastQuietShare = 0.1;
// A sibling can at most halve the core's speed, so a batch this many times its usual length has another
// cause.
constexpr double kBeyondASibling = 2;
// What has no workers of its own to vary is cut into this many groups, which are enough for a variance: a
// long worker's batches, a function's samples, and a stepped path that never repeats.
constexpr std::size_t kGroups = 10;
// Fewer checks, or samples of one worker, than this are too coarse to estimate from.
constexpr std::size_t kFewestSamples = 20;
// A percentile is given only with this many events beyond it.
constexpr double kEventsBeyond = 10;
// The machine drifts, so the run's quarters must agree too.
constexpr std::size_t kDriftParts = 4;
// Workers or slices that disagree by more than this were disturbed by something that no witness saw.
constexpr double kWidestQuiet = 0.5;
// Below the counter's step, an interval wider than this means that rounding has not averaged out.
constexpr double kWidestBelowStep = 0.07;

// ---- Sampling

// Signals that came as fast as they are handled would leave the workload no time at all.
constexpr double kSamplePeriodNs = 15e3;
constexpr double kSamplePeriodInSignals = 2.5;
// A round of very many goroutines still gets some hundreds of samples.
constexpr double kSamplePeriodNsAGoroutine = 1;
// A signal wakes a thread that sleeps, and so changes what the scheduler does. Where threads sleep, signals
// come far more rarely than a thief wakes by itself, every 55 µs.
constexpr double kSleepersPeriodNs = 397e3;
// A signal is taken a little after the instruction that held the core up, and may by then be over a border.
// On Zen 3, work that was added to mcall moved its share by this much more than it moved the total.
constexpr double kSkidCycles = 6;

// ---- Stepping. These are counts and not times, so that a slow or busy machine gives the same figures.

// Twice the longest cycle that does not grow with the goroutines, which is the 61st tick.
constexpr std::size_t kLeastSteppedSwitches = 128;
// The instructions that a stepper may follow: a few seconds' worth if it stops at each, else a tenth of one.
constexpr std::uint64_t kMostSlowSteps = 1'500'000;
constexpr std::uint64_t kMostFastSteps = 8'000'000;
// A fast stepper believes no period before this, so that it sees a path that one switch in 2,000 takes.
constexpr std::uint64_t kLeastFastSteps = 3'000'000;
// The slow budget would not last for two rounds of more.
constexpr std::uint64_t kMostSteppedGoroutines = 500;

// ---- The known answer

// What the stamps must reach for `doctor` to pass. Whatever they miss by goes into the intervals anyway.
constexpr double kMostGainError = 0.03;
constexpr double kMostCrossTalk = 2;

// ---- When to stop

struct Effort {
  std::chrono::nanoseconds least_time;
  double widest_interval;                      // half of it, as a share of the total
  std::chrono::nanoseconds latency_time = {};  // for a wake-up, whose p99.9 needs 2 s of events
};
// With stepping, this fits in 1.5 s. Two such intervals leave a gate at 1% room to pass.
constexpr Effort kFullEffort{1200ms, 0.004, 4s};
// A run of more jobs than kMostFullJobs is a survey, and trades precision for time.
constexpr Effort kSurveyEffort{800ms, 0.02, 1s};
constexpr std::size_t kMostFullJobs = 4;
// Where the kernel or the clock steers the path, runs differ by several percent, however long each is.
constexpr double kWidestSteered = 0.1;
// Three times the time nearly halves an interval. Beyond that, more runs help more than longer ones.
constexpr int kMostExtension = 3;
// The long workers' share of the time. The rest goes to short ones.
constexpr double kLongShare = 0.4;
// Stamps are so steady that one worker in this many is enough for them.
constexpr std::size_t kTimedForEachStamped = 6;
// A figure is `ok` with this many quiet workers or, where they are slow and few, half of them.
constexpr std::size_t kAmpleWorkers = 12;
// Enough for a figure that hardly varies, or for a trimmed mean to drop a stray one: the known answer,
// counters, moves between Ps, and each layout of the LR save.
constexpr std::size_t kFewWorkers = 5;
// The fewest that give an interval worth having. So many are run even past --max-time, unless that takes
// longer than kLongestOverrun.
constexpr std::size_t kFewestWorkers = 3;
constexpr std::chrono::nanoseconds kLongestOverrun = 5s;

// ---- Observing single turns

// This gives a median, or a share, to about 1%.
constexpr std::chrono::nanoseconds kShortObservation = 25ms;

// ---- Memory

// With fewer goroutines above a scenario's least, nobody is asking what they weigh.
constexpr std::uint64_t kFewestWeighed = 50;
// Two sizes this far apart dwarf what differs between any two processes, such as one more thread.
constexpr std::uint64_t kWeighedBytes = 16 << 20;

}  // namespace probes::policy
