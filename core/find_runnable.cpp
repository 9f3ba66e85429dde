// Where the next goroutine comes from, and what an M does when there is none.
//
// No wake-up is lost because both sides write before they look. Whoever adds work then looks for a spinning
// M, and starts one if there is none. An M that gives up first stops counting as spinning, then looks at
// every queue.
#include <algorithm>
#include <mutex>
#include <numeric>
#include <optional>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

// Without this, goroutines that keep a ring busy would starve the global queue.
constexpr std::uint32_t kGlobalQueuePeriod = 61;
constexpr int kStealPasses = 4;
constexpr std::int64_t kRunnextGrace = 3000;

// Takes this P's share of the global queue, and leaves all but the first in `rest`. Needs sched->lock.
[[gnu::noinline]] G* take_global_batch(GQueue& rest) {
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
  require(rest.empty(), "a batch did not fit in an empty ring");
  return g;
}

void become_spinning(M* m) {
  m->spinning = true;
  ++sched->spinning_count;
  sched->need_spinning = false;
}

// A running victim is probably about to switch to its runnext, so it gets a moment to do so.
bool about_to_switch(const P& victim) {
  const M* owner = victim.m;
  if (owner == nullptr) return false;
  const G* running = owner->curg;
  return running == nullptr || running->status != Status::syscall;
}

// A thief that loses the race for runnext starts over, and so may sleep again.
RunQueue::Stolen grab(P& victim, P* thief, bool runnext_too) {
  for (;;) {
    if (const RunQueue::Stolen half = thief->queue.steal_half(victim.queue); half.g != nullptr) return half;
    G* next = runnext_too ? victim.queue.next() : nullptr;
    if (next == nullptr) return {};
    if (about_to_switch(victim)) idle_wait([](std::int64_t /*deadline*/) { sleep_thread(kRunnextGrace); });
    if (victim.queue.steal_next(next)) return {next, 1};
    if (sched->stopping) return {};
  }
}

// Timers and runnext are the last resort, because taking them hurts the victim most.
Next steal_from(unsigned id, P* thief, bool last_pass) {
  P& victim = sched->all_p[id];
  if (last_pass && sched->ps_with_timers.contains(id) && victim.timers.check()) {
    if (const Next woken = thief->queue.get(); woken.g != nullptr) return woken;
  }
  if (sched->idle_ps.contains(id)) return {};
  const RunQueue::Stolen stolen = grab(victim, thief, last_pass);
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
      if (position == thief->id) continue;
      if (const Next next = steal_from(position, thief, pass == kStealPasses); next.g != nullptr) return next;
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
P* recheck_queues(const M* m) {
  std::unique_lock hold(sched->lock);
  if (sched->queue.empty()) {
    hold.unlock();
    const auto has_work = [](const P& p) { return !sched->idle_ps.contains(p.id) && !p.queue.empty(); };
    if (std::ranges::none_of(m->p_snapshot, has_work)) return nullptr;
    hold.lock();
  }
  return pidleget_spinning();
}

// Keeps the first of the goroutines that a poll found, for this M to run, and queues the others.
G* take_polled(GQueue ready) {
  G* first = ready.pop();
  if (first == nullptr) return nullptr;
  inject_polled(ready);
  sched->poller.count_waiters(-1);
  check_tracing();
  casgstatus(first, Status::waiting, Status::runnable);
  return first;
}

// A poll that does not wait. It is skipped while another M is polling, since they would contend in the
// kernel.
G* glance_at_network() {
  if (!sched->poller.has_waiters() || sched->last_poll == kPollingNow || sched->glancing.exchange(true))
    return nullptr;
  const GQueue ready = sched->poller.poll(0);
  sched->glancing = false;
  return take_polled(ready);
}

// Waits for a file or the next timer. Empty if there is neither to wait for, or another M already waits.
std::optional<GQueue> block_in_poller() {
  const std::int64_t until = earliest_timer();
  if (until == kNever && !sched->poller.has_waiters()) return std::nullopt;
  if (sched->last_poll.exchange(kPollingNow) == kPollingNow) {
    if (sched->poll_until > until) sched->poller.interrupt();
    return std::nullopt;
  }
  sched->poll_until = until;
  GQueue ready;
  if (!sched->stopping) ready = sched->poller.poll(until == kNever ? kNever : until - nanotime1());
  sched->poll_until = kNever;
  sched->last_poll = nanotime1();
  return ready;
}

// Gives up the P and sleeps. Returns holding a P: with a goroutine from the poller, or to look again.
[[gnu::noinline]] G* idle(M* m) {
  m->p_snapshot = sched->all_p;
  if (!give_up_p(m)) return nullptr;
  const bool was_spinning = std::exchange(m->spinning, false);
  if (was_spinning) {
    require(--sched->spinning_count >= 0, "negative count of spinning Ms");
    if (P* p = recheck_queues(m); p != nullptr) {
      acquirep(p);
      become_spinning(m);
      return nullptr;
    }
  }
  if (const std::optional<GQueue> ready = block_in_poller()) {
    sched->lock.lock();
    P* p = pidleget();
    sched->lock.unlock();
    if (p != nullptr) {
      acquirep(p);
      if (was_spinning && ready->empty()) become_spinning(m);
      return take_polled(*ready);
    }
    inject_polled(*ready);
  }
  stopm();
  return nullptr;
}

void put_in_global_queue(const GQueue& goroutines) {
  const std::scoped_lock hold(sched->lock);
  sched->queue.append(goroutines);
}

// Limits the CPU spent on looking: at most half as many Ms spin as there are busy Ps.
bool may_spin() { return 2 * sched->spinning_count < sched->procs - sched->idle_p_count; }

}  // namespace

[[gnu::noinline]] void drop_p_snapshot(M* m) {
  stack_check();
  store_pointer(m->p_snapshot, std::span<const P>());
}

[[gnu::noinline]] Next find_runnable() {
  stack_check();
  M* m = getg()->m;
  for (;;) {
    drop_p_snapshot(m);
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
    check_off(unmodelled.finalizer_wake, unmodelled.cleanups_queued, unmodelled.cgo_yield);

    if (const Next next = p->queue.get(); next.g != nullptr) return next;
    if (!sched->queue.empty()) {
      if (G* g = refill_from_global_queue(p); g != nullptr) return {g, false};
    }
    if (G* g = glance_at_network(); g != nullptr) return {g, false};

    if (!m->spinning && may_spin()) become_spinning(m);
    if (m->spinning) {
      if (const Next next = steal_work(p); next.g != nullptr) return next;
    }
    if (G* g = idle(m); g != nullptr) return {g, false};
  }
}

// Go's injectglist. Each idle P is started for one goroutine, and the caller's P, if it has one, gets the
// rest.
void inject_polled(GQueue ready) {
  const int count = ready.size();
  if (count == 0) return;
  check_tracing();
  for (G* g = ready.front(); g != nullptr; g = g->schedlink) casgstatus(g, Status::waiting, Status::runnable);

  P* p = getg()->m->p;
  const int for_others = p == nullptr ? count : std::min<int>(count, sched->idle_p_count);
  if (for_others > 0) {
    GQueue shared;
    while (shared.size() < for_others) shared.push_back(ready.pop());
    put_in_global_queue(shared);
    start_idle_ps(for_others);
  }
  if (p != nullptr) {
    p->queue.put_batch(ready);
    if (!ready.empty()) put_in_global_queue(ready);
    wakep();  // a P may have gone idle since they were counted
  }
  sched->poller.count_waiters(-count);
}

std::int64_t earliest_timer() {
  std::int64_t earliest = kNever;
  for (const P& p : sched->all_p) earliest = std::min(earliest, p.timers.wake_time());
  return earliest;
}

// Sees to it that some M will look at the timers by `when`.
void wake_poller_by(std::int64_t when) {
  if (sched->last_poll != kPollingNow) {
    wakep();
  } else if (sched->poll_until > when) {
    sched->poller.interrupt();
  }
}

}  // namespace gmp
