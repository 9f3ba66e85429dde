// What the looks at a program's queues and timers add up to. Times are seconds, from the start of the
// profile.
#pragma once

#include <array>
#include <cmath>
#include <map>

#include "probes/profile/observed/stacks.hpp"
#include "probes/profile/observed/tally.hpp"
#include "results/model/profile.hpp"

namespace profile {

using results::Layer;
using enum results::Layer;

template <typename Value>
using ByLayer = std::array<Value, kLayerCount>;

// A wait of this length is one that users feel. Go's own timers are up to 1 ms late.
inline constexpr double kNoticeableSeconds = 2e-3;

// For how long the oldest thing waiting had each age. Eight buckets share each doubling.
struct AgeHistogram {
  std::map<int, double> seconds;

  static int bucket_of(double age) { return static_cast<int>(std::floor(8 * std::log2(age))); }
  static double start_of(double bucket) { return std::exp2(bucket / 8); }
};

struct LayerRecord {
  std::string unavailable;  // why it could not be read
  Tally waiting;            // with one sample for each look, or none where the kernel counts it
  double doubt = 0;         // how far the waiting may be off, beyond chance
  AgeHistogram least, most;
};

// A goroutine that had a P, or had stopped the world, while others waited.
struct Holder {
  Layer layer;
  Stack stack;  // empty if the P was in the scheduler, or idle
  bool unpreemptible = false;

  [[nodiscard]] std::size_t size() const { return stack.size(); }
  auto operator<=>(const Holder&) const = default;  // NOLINT(modernize-use-nullptr): a fault of Clang 14
};

// A stretch of the timeline. The sums are weighted by the seconds of each look.
struct Stretch {
  double seen = 0;
  double ready = 0;
  double busy = 0;
  ByLayer<double> longest{};
};

// A time without a break in which some layer held work up.
struct Spell {
  double start = 0;
  double length = 0;  // of the longest wait in it
  ByLayer<double> longest{};
  std::map<Stack, double> holders;
};

struct Delays {
  ByLayer<LayerRecord> layers;
  std::uint64_t looks = 0;
  std::uint64_t discarded = 0;  // reads that failed their checks
  double seen = 0;
  double unseen = 0;                // while gmpbench itself was late
  double all_busy = 0;              // the time in which no P was idle
  std::map<unsigned, double> held;  // the time in which just these layers held work up, a bit for each
  Tallies<Goroutine> waiters;
  Tallies<Holder> holders;
  double stretch_seconds = 0.02;
  std::vector<Stretch> timeline;
  std::vector<Spell> worst;  // the longest first
};

}  // namespace profile
