// This code runs in the middle of a switch. It must use no vector register, and take the same path at each
// border, so that its own cost can be measured and taken off.
#include "probes/workers/counting_borders.hpp"

#include <atomic>

namespace worker {
namespace {

using instruments::kBorders;
constexpr std::uint32_t kOutside = 3;

struct Running {
  const instruments::CounterReader* reader = nullptr;
  void* thread = nullptr;
  std::uint32_t border = kOutside;
  std::uint32_t unchanging = 0;
  const volatile std::uint32_t* generation = &unchanging;
  std::uint32_t generation_before = 0;
  std::uint64_t before[instruments::kMostInGroup] = {};
};

Running running;
std::atomic<BorderTally*> open_tally;

}  // namespace

void gmpbench_count_border(std::uint32_t border) {
  BorderTally* const tally = open_tally.load(std::memory_order_acquire);
  if (tally == nullptr) return;
  if (running.thread != __builtin_thread_pointer()) {
    std::atomic_ref(tally->other_thread).store(true, std::memory_order_relaxed);
    return;
  }
  std::uint64_t now[instruments::kMostInGroup];
  const std::uint32_t generation = *running.generation;
  tally->failed_reads += static_cast<int>(!read_counters(*running.reader, now));
  // When the kernel moves a counter, a read in user space starts over and so costs more than the others.
  const bool moved = *running.generation != running.generation_before;
  const std::size_t slot = running.border + kBorders * static_cast<std::size_t>(moved);
  ++tally->stretches[slot];
  for (std::size_t event = 0; event < running.reader->events; ++event) {
    tally->counts[slot][event] += now[event] - running.before[event];
    running.before[event] = now[event];
  }
  running.generation_before = generation;
  running.border = border;
}

void begin_tally(const instruments::CounterReader& reader, BorderTally& tally) {
  running.reader = &reader;
  running.thread = __builtin_thread_pointer();
  running.generation = reader.in_user_space ? &reader.pages[0]->lock : &running.unchanging;
  static BorderTally before_the_start;
  open_tally.store(&before_the_start, std::memory_order_release);
  gmpbench_count_border(kOutside);
  open_tally.store(&tally, std::memory_order_release);
}

void end_tally() {
  gmpbench_count_border(kOutside);
  open_tally.store(nullptr, std::memory_order_release);
}

}  // namespace worker
