#include "core/run_queue.hpp"

namespace gmp {

[[gnu::noinline]] G* RunQueue::put(G* g, bool as_next) {
  stack_check();
  if (as_next) {
    G* displaced = next_.load(kOwn);
    while (!next_.compare_exchange_strong(displaced, g)) {
    }
    if (displaced == nullptr) return nullptr;
    g = displaced;
  }
  const std::uint32_t tail = tail_.load(kOwn);
  if (tail - head_.load(kAcquire) == kSize) return g;
  slot(tail) = g;
  tail_ = tail + 1;  // an exchange on amd64, as Go's is
  return nullptr;
}

bool RunQueue::spill(G* g, GQueue& overflow) {
  constexpr std::uint32_t kHalf = kSize / 2;
  const std::uint32_t head = tail_.load(kOwn) - kSize;
  std::uint32_t expected = head;
  if (!head_.compare_exchange_strong(expected, head + kHalf)) return false;
  for (std::uint32_t i = 0; i < kHalf; ++i) overflow.push_back(slot(head + i));
  overflow.push_back(g);
  return true;
}

[[gnu::noinline]] void RunQueue::put_batch(GQueue& batch) {
  if (batch.empty()) return;
  const std::uint32_t head = head_.load(kAcquire);
  std::uint32_t tail = tail_.load(kOwn);
  while (!batch.empty() && tail - head < kSize) slot(tail++) = batch.pop();
  tail_ = tail;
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
