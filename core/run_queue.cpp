#include "core/run_queue.hpp"

namespace gmp {

constexpr auto kAcquire = std::memory_order_acquire;
constexpr auto kOwn = std::memory_order_relaxed;  // for the owner, reading what only it writes

[[gnu::noinline]] void RunQueue::put(G* g, bool as_next, GQueue& overflow) {
  stack_check();
  if (as_next) {
    G* displaced = next_.load(kOwn);
    while (!next_.compare_exchange_strong(displaced, g)) {
    }
    if (displaced == nullptr) return;
    g = displaced;
  }
  for (;;) {
    const std::uint32_t head = head_.load(kAcquire);
    const std::uint32_t tail = tail_.load(kOwn);
    if (tail - head < kSize) {
      slot(tail) = g;
      tail_ = tail + 1;  // an exchange on amd64, as Go's is
      return;
    }
    if (spill(g, head, overflow)) return;
  }
}

// Fails if a thief has made room meanwhile.
[[gnu::noinline]] bool RunQueue::spill(G* g, std::uint32_t head, GQueue& overflow) {
  constexpr std::uint32_t kHalf = kSize / 2;
  std::uint32_t expected = head;
  if (!head_.compare_exchange_strong(expected, head + kHalf)) return false;
  for (std::uint32_t i = 0; i < kHalf; ++i) overflow.push_back(slot(head + i));
  overflow.push_back(g);
  return true;
}

[[gnu::noinline]] void RunQueue::put_batch(GQueue& batch) {
  stack_check();
  if (batch.empty()) return;
  const std::uint32_t head = head_.load(kAcquire);
  std::uint32_t tail = tail_.load(kOwn);
  while (!batch.empty() && tail - head < kSize) slot(tail++) = batch.pop();
  tail_ = tail;
}

[[gnu::noinline]] Next RunQueue::get() {
  G* next = next_.load(kOwn);
  if (next != nullptr && next_.compare_exchange_strong(next, nullptr)) return {next, true};
  for (;;) {
    std::uint32_t head = head_.load(kAcquire);
    if (head == tail_.load(kOwn)) return {};
    G* g = slot(head);
    if (head_.compare_exchange_strong(head, head + 1)) return {g, false};
  }
}

RunQueue::Stolen RunQueue::steal_half(RunQueue& victim) {
  const std::uint32_t own_tail = tail_.load(kOwn);
  for (;;) {
    std::uint32_t head = victim.head_.load(kAcquire);
    const std::uint32_t length = victim.tail_.load(kAcquire) - head;
    const std::uint32_t count = length - length / 2;
    if (count == 0) return {};
    if (count > kSize / 2) continue;  // the head moved between the two loads
    for (std::uint32_t i = 0; i < count; ++i) slot(own_tail + i) = static_cast<G*>(victim.slot(head + i));
    if (!victim.head_.compare_exchange_strong(head, head + count)) continue;
    G* last = slot(own_tail + count - 1);
    if (count > 1) tail_ = own_tail + count - 1;
    return {last, count};
  }
}

// Seeing an empty ring and then an empty runnext proves nothing: in between, the owner may have moved runnext
// to the ring and taken its successor. That would have moved the tail.
bool RunQueue::empty() const {
  for (;;) {
    const std::uint32_t head = head_;
    const std::uint32_t tail = tail_;
    const G* next = next_;
    if (tail == tail_) return head == tail && next == nullptr;
  }
}

std::vector<G*> RunQueue::ring() const {
  std::vector<G*> goroutines;
  for (std::uint32_t position = head_; position != tail_; ++position) {
    goroutines.push_back(slots_[position % kSize]);
  }
  return goroutines;
}

}  // namespace gmp
