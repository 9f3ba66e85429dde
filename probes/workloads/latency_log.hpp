// The latencies of single events, which any thread may add to.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <vector>

namespace workloads {

// An observation begins with this, since sysmon wakes often in a program's first milliseconds, and wake-ups
// are quicker then.
constexpr std::chrono::milliseconds kWarmUp{35};

class LatencyLog {
 public:
  // The round in which the log gets enough must still fit, or its last and slowest events would be lost.
  void reserve(std::uint64_t goroutines) { slots_ = std::vector<Slot>(kEnough + 8 * goroutines); }

  void start() { on_ = true; }
  [[nodiscard]] bool on() const { return on_.load(std::memory_order_acquire); }
  [[nodiscard]] bool has_enough() const { return count_ >= kEnough; }

  void add(std::int64_t ns) {
    if (!on()) return;
    if (const std::uint64_t index = count_++; index < slots_.size()) slots_[index].ns = ns;
  }

  std::vector<std::uint64_t> stop() {
    on_ = false;
    std::vector<std::uint64_t> latencies;
    for (std::uint64_t index = 0; index < std::min<std::uint64_t>(count_, slots_.size()); ++index) {
      if (const std::int64_t ns = slots_[index].ns; ns >= 0) latencies.push_back(ns);
    }
    count_ = 0;
    return latencies;
  }

 private:
  static constexpr std::uint64_t kEnough = 1 << 14;

  struct Slot {
    std::atomic<std::int64_t> ns{-1};  // until the thread that has claimed it fills it
  };

  std::atomic<bool> on_{false};
  std::atomic<std::uint64_t> count_{0};
  std::vector<Slot> slots_;
};

}  // namespace workloads
