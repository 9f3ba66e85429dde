#include "core/timers.hpp"

#include <algorithm>
#include <mutex>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

// The timer is set only once the goroutine is parked, or it could fire first.
bool arm_timer(G* g, void* /*unused*/) {
  stack_check();
  const std::int64_t when = g->wake_at;
  if (getg()->m->p->timers.add(when, g)) wake_poller_by(when);
  return true;
}

}  // namespace

bool Timers::add(std::int64_t when, G* g) {
  const std::scoped_lock hold(lock_);
  std::size_t index = heap_.size();
  heap_.emplace_back();
  while (index > 0 && when < heap_[(index - 1) / kArity].when) {
    heap_[index] = heap_[(index - 1) / kArity];
    index = (index - 1) / kArity;
  }
  heap_[index] = {when, g};
  if (index == 0) earliest_ = when;
  return index == 0;
}

G* Timers::pop() {
  G* first = heap_.front().g;
  const Timer moved = heap_.back();
  const std::size_t size = heap_.size() - 1;
  std::size_t index = 0;
  for (std::size_t child = 1; child < size; child = index * kArity + 1) {
    const auto least = std::ranges::min_element(
        heap_.begin() + child, heap_.begin() + std::min(child + kArity, size), {}, &Timer::when);
    if (moved.when <= least->when) break;
    heap_[index] = *least;
    index = least - heap_.begin();
  }
  heap_[index] = moved;
  heap_.pop_back();
  earliest_ = heap_.empty() ? kNever : heap_.front().when;
  return first;
}

[[gnu::noinline]] bool Timers::check() {
  stack_check();
  const std::int64_t next = wake_time();
  if (next == kNever) return false;
  const std::int64_t now = nanotime();
  if (now < next) return false;

  bool ran = false;
  lock_.lock();
  while (!heap_.empty() && heap_.front().when <= now) {
    G* g = pop();
    lock_.unlock();
    goready(g);
    ran = true;
    lock_.lock();
  }
  lock_.unlock();
  return ran;
}

void sleep(std::chrono::nanoseconds duration) {
  stack_check();
  if (duration.count() <= 0) return;
  const std::int64_t now = nanotime();
  getg()->wake_at = now + std::min<std::int64_t>(duration.count(), kNever - 1 - now);
  gopark(arm_timer, nullptr, WaitReason::sleep);
}

}  // namespace gmp
