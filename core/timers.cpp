#include "core/timers.hpp"

#include <algorithm>
#include <mutex>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

void wake_sleeper(G* g) {
  stack_check();
  goready(g);
}

[[gnu::noinline]] Timer* make_timer(G* g) {
  Timer* timer = nullptr;
  systemstack([&timer] {
    const std::scoped_lock hold(sched->allocation_lock);
    timer = sched->all_timers.allocate();
  });
  timer->fire = wake_sleeper;
  timer->g = g;
  return timer;
}

// The timer is set only once the goroutine is parked, or it could fire first. Its lock is given up in
// between, because the heap's must be taken before it.
bool arm_timer(G* g, void* /*unused*/) {
  stack_check();
  Timer* timer = g->timer;
  const std::int64_t when = g->wake_at;
  check_off(timer->channel);
  timer->lock();
  require(timer->state == Timer::kLoose, "a sleeper's timer is already set");
  timer->when = when;
  timer->unlock();

  M* m = acquirem();
  const bool first = m->p->timers.add(timer);
  releasem(m);
  if (first) wake_poller_by(when);
  return true;
}

}  // namespace

[[gnu::noinline]] bool Timers::add(Timer* timer) {
  stack_check();
  const std::lock_guard hold_heap(*this);
  // Here Go drops stopped timers from both ends of the heap. No timer of a sleep stays stopped.
  if (!heap_.empty()) {
    require(
        heap_.back().timer->published != Timer::kStopped && heap_.front().timer->published != Timer::kStopped,
        "a stopped timer was left in the heap");
  }
  const std::lock_guard hold_timer(*timer);
  const bool first = timer->when < wake_time();
  timer->state = Timer::kInHeap;
  store_pointer(timer->owner, this);
  push(timer);
  if (first) earliest_ = timer->when;
  return first;
}

[[gnu::noinline]] void Timers::push(Timer* timer) {
  stack_check();
  std::size_t index = heap_.size();
  heap_.emplace_back();
  for (; index > 0 && timer->when < heap_[(index - 1) / kArity].when; index = (index - 1) / kArity)
    store_pointer(heap_[index], heap_[(index - 1) / kArity]);
  store_pointer(heap_[index], Entry{timer->when, timer});
}

[[gnu::noinline]] void Timers::pop() {
  stack_check();
  const Entry moved = heap_.back();
  const std::size_t size = heap_.size() - 1;
  std::size_t index = 0;
  for (std::size_t child = 1; child < size; child = index * kArity + 1) {
    const auto least = std::ranges::min_element(
        heap_.begin() + child, heap_.begin() + std::min(child + kArity, size), {}, &Entry::when);
    if (moved.when <= least->when) break;
    store_pointer(heap_[index], *least);
    index = least - heap_.begin();
  }
  store_pointer(heap_[index], moved);
  heap_.pop_back();
  earliest_ = heap_.empty() ? kNever : heap_.front().when;
  if (heap_.empty()) moved_ = 0;
}

// A timer that does not repeat is stopped, and then leaves the heap as any stopped one would. It fires with
// no lock held.
[[gnu::noinline]] void Timers::fire_first() {
  stack_check();
  Timer* timer = heap_.front().timer;
  timer->lock();
  require(timer->owner == this && timer->state == Timer::kInHeap, "a timer is in the wrong heap");
  const auto fire = timer->fire;
  G* g = timer->g;
  timer->state = Timer::kStopped;
  ++stopped_;
  pop();
  --stopped_;
  timer->state = Timer::kLoose;
  store_pointer(timer->owner, nullptr);
  check_off(timer->channel);
  timer->unlock();

  unlock();
  fire(g);
  lock();
}

[[gnu::noinline]] bool Timers::check() {
  stack_check();
  const std::int64_t next = wake_time();
  if (next == kNever) return false;
  const std::int64_t now = nanotime1();
  require(stopped_ >= 0, "negative count of stopped timers");
  if (now < next) return false;

  const std::lock_guard hold(*this);
  bool fired = false;
  for (; !heap_.empty() && heap_.front().when <= now; fired = true) fire_first();
  return fired;
}

[[gnu::noinline]] void sleep(std::chrono::nanoseconds duration) {
  stack_check();
  if (duration.count() <= 0) return;
  G* g = getg();
  if (g->timer == nullptr) g->timer = make_timer(g);
  check_off(g->bubble);
  const std::int64_t now = nanotime1();
  g->wake_at = now + std::min<std::int64_t>(duration.count(), kNever - 1 - now);
  gopark(arm_timer, nullptr, WaitReason::sleep);
}

}  // namespace gmp
