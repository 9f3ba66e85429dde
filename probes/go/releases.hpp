// What differs between the releases of Go, and the constants of its runtime that no binary describes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace go {

// The runtime's histogram of waits has buckets of equal width up to 2^linear_bits ns. After that, 2^sub_bits
// of them share each doubling.
struct Histogram {
  std::size_t buckets;
  int linear_bits;
  int sub_bits;

  [[nodiscard]] double start_ns(std::size_t bucket) const;
  [[nodiscard]] bool first_holds_only_zeros() const { return linear_bits == sub_bits; }
};

struct Release {
  int minor;
  Histogram waits;
  bool records_system_calls;  // in that histogram, as waits of 0
};

inline constexpr Histogram kFineBuckets{720, 4, 4};
inline constexpr Histogram kCoarseBuckets{160, 8, 2};

// A new release is one more line here, once the tests of `profile` pass on it.
inline constexpr Release kReleases[] = {
    {19, kFineBuckets, true},   {20, kCoarseBuckets, true},  {21, kCoarseBuckets, true},
    {22, kCoarseBuckets, true}, {23, kCoarseBuckets, true},  {24, kCoarseBuckets, true},
    {25, kCoarseBuckets, true}, {26, kCoarseBuckets, false}, {27, kCoarseBuckets, false}};

inline constexpr int kOldest = kReleases[0].minor;
inline constexpr int kNewest = kOldest + static_cast<int>(sizeof kReleases / sizeof(Release)) - 1;

// A later release is taken to be like the newest, and whoever relies on that must check it.
const Release& release(int minor);

// "go1.27-abcdef" of "devel go1.27-abcdef Tue Jan 5", and "go1.24.1" of "go1.24.1 X:boringcrypto".
std::string_view version_in(std::string_view text);
std::optional<int> minor_of(std::string_view text);

// The runtime times one in so many of a goroutine's stops.
inline constexpr double kTrackingPeriod = 8;
// The goroutines that a P's own queue holds, and the numbers for new ones that it takes at a time.
inline constexpr std::uint32_t kQueueSize = 256;
inline constexpr std::uint64_t kNumberBatch = 16;

enum class Status : std::uint32_t {
  runnable = 1,
  running = 2,
  system_call = 3,
  waiting = 4,
  dead = 6,
  copying_stack = 8,
  preempted = 9,
};

// The collector adds a bit while it scans the goroutine's stack.
constexpr Status status_of(std::uint32_t word) { return static_cast<Status>(word & ~0x1000U); }

enum class ProcessorStatus : std::uint32_t { idle, running, system_call, stopped, dead };

// Whether a timer in a P's heap will fire at the time that it holds. A stopped or moved one stays there for a
// while. Since Go 1.23 that is told by bits of its `state`, and before by its `status`.
constexpr bool is_live_timer_state(std::uint8_t state) { return state == 1; }
constexpr bool is_live_timer_status(std::uint32_t status) { return status == 1; }

}  // namespace go
