#include "probes/instruments/stamps/stamps.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

namespace instruments {

// Only its own thread writes a span, in assembly; any thread may read it.
struct Span {
  std::atomic<std::uint64_t> ticks{0};
  std::atomic<std::uint64_t> kept{0};
  std::atomic<std::uint64_t> seen{0};
  std::uint64_t limit = ~std::uint64_t{0};
  std::uint64_t added = ADDED_USUAL;
};

struct ThreadStamps {
  std::uint64_t last = 0;
  std::uint64_t current = SPAN_NONE;
  std::array<Span, SPAN_COUNT> spans;
};

static_assert(offsetof(ThreadStamps, last) == STAMP_LAST &&
              offsetof(ThreadStamps, current) == STAMP_CURRENT &&
              offsetof(ThreadStamps, spans) == STAMP_SPANS);
static_assert(offsetof(Span, ticks) == SPAN_TICKS && offsetof(Span, kept) == SPAN_KEPT &&
              offsetof(Span, seen) == SPAN_SEEN && offsetof(Span, limit) == SPAN_LIMIT &&
              offsetof(Span, added) == SPAN_ADDED && sizeof(Span) == SPAN_SIZE);

extern "C" {
alignas(64) constinit thread_local ThreadStamps gmpbench_stamps;
}

namespace stamps {
namespace {

std::mutex threads_lock;
std::vector<const ThreadStamps*> threads;

}  // namespace

void add_thread(std::uint64_t interrupted_ticks) {
  for (const int span : {SPAN_G_TO_G0, SPAN_G0_TO_G, SPAN_EMPTY}) {
    gmpbench_stamps.spans[span].limit = interrupted_ticks;
  }
  const std::lock_guard lock(threads_lock);
  threads.push_back(&gmpbench_stamps);
}

SpanTotals totals() {
  const std::lock_guard lock(threads_lock);
  SpanTotals sums;
  for (const ThreadStamps* thread : threads) {
    for (int span = 0; span < SPAN_COUNT; ++span) {
      sums[span].ticks += thread->spans[span].ticks.load(std::memory_order_relaxed);
      sums[span].kept += thread->spans[span].kept.load(std::memory_order_relaxed);
      sums[span].seen += thread->spans[span].seen.load(std::memory_order_relaxed);
    }
  }
  return sums;
}

std::size_t threads_that_switched() {
  const std::lock_guard lock(threads_lock);
  return std::ranges::count_if(
      threads, [](const ThreadStamps* thread) { return thread->spans[SPAN_EMPTY].seen != 0; });
}

void set_added(int span, std::uint64_t turns) { gmpbench_stamps.spans[span].added = turns; }

}  // namespace stamps
}  // namespace instruments
