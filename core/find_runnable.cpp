// Where the next goroutine comes from, and what an M does when there is none.
//
// No wake-up is lost because both sides write before they look. Whoever adds work then looks for a spinning
// M, and starts one if there is none. An M that gives up first stops counting as spinning, then looks at
// every queue.
#include <algorithm>
#include <mutex>
#include <numeric>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

// Without this, goroutines that keep a ring busy would starve the global queue.
constexpr std::uint32_t kGlobalQueuePeriod = 61;
constexpr int kStealPasses = 4;
constexpr std::int64_t kRunnextGrace = 3000;

// Takes this P's share of the global queue, and leaves all but the first in `rest`. Needs sched->lock.
[[gnu::noinline]] G* take_global_batch(GQueue& rest) {
  stack_check();
  GQueue& queue = sched->queue;
  if (queue.empty()) return nullptr;
  const int count = std::min({int{RunQueue::kSize / 2}, queue.size(), queue.size() / sched->procs + 1});
  G* first = queue.pop();
  for (int i = 1; i < count; ++i) rest.push_back(queue.pop());
  return first;
}

[[gnu::always_inline]] inline G* refill_from_global_queue(P* p) {
  GQueue rest;
  sched->lock.lock();
  G* g = take_global_batch(rest);
  sched->lock.unlock();
  if (g != nullptr) p->queue.put_batch(rest);
  return g;
}

void become_spinning(M* m) {
  m->spinning = true;
  ++sched->spinning_count;
  sched->need_spinning = false;
}

// A running victim is probably about to switch to its runnext, so it gets a moment to do so.
G* steal_runnext(P& victim) {
  G* next = victim.queue.next();
  if (next == nullptr) return nullptr;
  if (const M* owner = victim.m; owner != nullptr) {
    const G* running = owner->curg;
    if (running == nullptr || running->status != Status::syscall) {
      Note nobody_wakes;
      gmp_idle_wait(&nobody_wakes, nanotime() + kRunnextGrace);
    }
  }
  return victim.queue.steal_next(next) ? next : nullptr;
}

// Timers and runnext are the last resort, because taking them hurts the victim most.
Next steal_from(P& victim, P* thief, bool last_pass) {
  if (last_pass && victim.timers.check()) {
    if (const Next woken = thief->queue.get(); woken.g != nullptr) return woken;
  }
  if (victim.idle) return {};
  RunQueue::Stolen stolen = thief->queue.steal_half(victim.queue);
  if (stolen.g == nullptr && last_pass) stolen = {steal_runnext(victim), 1};
  if (stolen.g != nullptr) thief->counts.steals += stolen.count;
  return {stolen.g, false};
}

// A random start and a stride coprime to the count visit each P once.
[[gnu::noinline]] Next steal_work(P* thief) {
  const std::uint32_t procs = sched->procs;
  for (int pass = 1; pass <= kStealPasses && !sched->stopping; ++pass) {
    std::uint32_t position = cheaprand_below(procs);
    std::uint32_t stride = cheaprand_below(procs) + 1;
    while (std::gcd(stride, procs) != 1) --stride;
    for (std::uint32_t visited = 0; visited < procs; ++visited, position = (position + stride) % procs) {
      P& victim = sched->all_p[position];
      if (&victim == thief) continue;
      if (const Next next = steal_from(victim, thief, pass == kStealPasses); next.g != nullptr) return next;
    }
  }
  return {};
}

// Fails if there is a reason to look for work again.
bool give_up_p(M* m) {
  const std::scoped_lock hold(sched->lock);
  if (sched->stopping || !sched->queue.empty()) return false;
  if (!m->spinning && sched->need_spinning) {
    become_spinning(m);
    return false;
  }
  pidleput(releasep());
  return true;
}

// The last look of an M that has stopped spinning. Returns a P if there is work after all.
P* recheck_queues() {
  const bool local_work = std::ranges::any_of(sched->all_p, [](const P& p) { return !p.queue.empty(); });
  const std::scoped_lock hold(sched->lock);
  return local_work || !sched->queue.empty() ? pidleget_spinning() : nullptr;
}

// Waits for the next timer, unless another M already does. Returns a P if it waited and one is free.
P* poll_timers() {
  const std::int64_t first_seen = earliest_timer();
  if (first_seen == kNever) return nullptr;
  if (sched->polling.exchange(true)) {
    if (sched->poll_until > first_seen) sched->poller.wake();
    return nullptr;
  }
  sched->poll_until = first_seen;
  if (!sched->stopping) gmp_idle_wait(&sched->poller, first_seen);
  sched->poller.clear();
  sched->poll_until = kNever;
  sched->polling = false;

  const std::scoped_lock hold(sched->lock);
  return pidleget();
}

// Gives up the P and sleeps. Returns holding a P, when it is worth looking again.
[[gnu::noinline]] void idle(M* m) {
  if (!give_up_p(m)) return;
  P* p = nullptr;
  if (m->spinning) {
    m->spinning = false;
    require(--sched->spinning_count >= 0, "negative count of spinning Ms");
    p = recheck_queues();
  }
  if (p == nullptr) p = poll_timers();
  if (p == nullptr) return stopm();
  acquirep(p);
  become_spinning(m);  // the timer that is due may be on any P
}

// Limits the CPU spent on looking: at most half as many Ms spin as there are busy Ps.
bool may_spin() { return 2 * sched->spinning_count < sched->procs - sched->idle_p_count; }

}  // namespace

[[gnu::noinline]] Next find_runnable() {
  stack_check();
  M* m = getg()->m;
  for (;; idle(m)) {
    store_pointer(m->p_snapshot, 0);
    P* p = m->p;
    if (sched->stopping) [[unlikely]]
      exit_m();
    check_off(p->safe_point_function);
    p->timers.check();
    check_off(unmodelled.tracing, unmodelled.trace_shutdown, unmodelled.gc_marking);

    if (p->schedtick % kGlobalQueuePeriod == 0 && !sched->queue.empty()) {
      const std::scoped_lock hold(sched->lock);
      if (G* g = sched->queue.pop(); g != nullptr) return {g, false};
    }
    check_off(unmodelled.finalizer_wake, unmodelled.cleanups_queued, unmodelled.cleanups_asleep,
              unmodelled.cgo_yield);

    if (const Next next = p->queue.get(); next.g != nullptr) return next;
    if (!sched->queue.empty()) {
      if (G* g = refill_from_global_queue(p); g != nullptr) return {g, false};
    }
    check_off(unmodelled.network_waiters);

    if (!m->spinning && may_spin()) become_spinning(m);
    if (m->spinning) {
      if (const Next next = steal_work(p); next.g != nullptr) return next;
    }
  }
}

std::int64_t earliest_timer() {
  std::int64_t earliest = kNever;
  for (const P& p : sched->all_p) earliest = std::min(earliest, p.timers.wake_time());
  return earliest;
}

// Sees to it that some M will look at the timers by `when`.
void wake_poller_by(std::int64_t when) {
  if (!sched->polling) {
    wakep();
  } else if (sched->poll_until > when) {
    sched->poller.wake();
  }
}

}  // namespace gmp
