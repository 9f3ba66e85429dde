// Starting, parking and ending Ms, and passing Ps between them.
#include <unistd.h>

#include <mutex>

#include "core/scheduler.hpp"
#include "core/signals.hpp"

namespace gmp {
namespace {

constexpr std::size_t kMostThreads = 10'000;

void* thread_main(void* m) {
  run_m(static_cast<M*>(m));
  return nullptr;
}

// Gives `p` to a new M, or to a parked one, which it returns for the caller to wake. Needs sched->lock, so
// that once the runtime is stopping every M has a thread to join.
M* assign_m(P* p, bool spinning) {
  if (sched->stopping) return nullptr;
  M* m = sched->idle_m;
  const bool parked = m != nullptr;
  if (parked) {
    sched->idle_m = m->idle_link;
    --sched->idle_m_count;
  } else {
    m = allocate_m();
  }
  require(!spinning || p->queue.empty(), "startm: a spinning M for a P that has work");
  m->spinning = spinning;
  m->next_p = p;
  if (!parked && pthread_create(&m->thread, nullptr, thread_main, m) != 0) fatal("cannot start a thread");
  return parked ? m : nullptr;
}

// If `spinning`, the caller has already counted the M as such.
[[gnu::noinline]] void startm(P* p, bool spinning) {
  stack_check();
  sched->lock.lock();
  M* m = assign_m(p, spinning);
  sched->lock.unlock();
  if (m != nullptr) m->park.wake();
}

void start_scheduling(G* g0) {
  acquirep(std::exchange(g0->m->next_p, nullptr));
  schedule();
}

}  // namespace

// With every M parked, nothing can make a goroutine runnable. An M in the poller is not parked.
void check_deadlock() {
  if (sched->idle_m_count < std::ssize(sched->all_m) || sched->retaking || earliest_timer() != kNever) return;
  fatal("all goroutines are asleep - deadlock!");
}

M* allocate_m() {
  if (sched->all_m.size() == kMostThreads)
    fatal("thread exhaustion: too many goroutines are in system calls");
  M* m = &sched->all_m.emplace_back();
  m->random = sched->config.seed + (sched->all_m.size() << 32);
  return m;
}

// Makes the calling thread `m`, and its stack g0's.
void bind_thread(M* m) {
  G* g0 = m->g0;
  g0->m = m;
  g0->sched.g = g0;
  g0->stack = g0->reserved.range = thread_stack();
  g0->stackguard0 = g0->stack.low + kStackGuard;
  m->thread_id = gettid();
  setg(g0);
}

// Schedules on the calling thread until the runtime stops.
void run_m(M* m) {
  const ForeignCall from_thread_start;
  bind_thread(m);
  {
    const SignalStack signal_stack;
    if (sched->config.on_thread_start) sched->config.on_thread_start(m->g0->stack);
    mstart(start_scheduling);
  }
  setg(nullptr);
}

void exit_m() { resume(getg()); }

void acquirep(P* p) {
  M* m = getg()->m;
  require(m->p == nullptr && p->m == nullptr, "acquirep: the M or the P is taken");
  m->p = p;
  p->m.store(m, std::memory_order_release);
  const std::vector<int>& cpus = sched->config.cpus;
  if (!cpus.empty() && m->cpu != cpus[p->id]) {
    m->cpu = cpus[p->id];
    pin_thread(m->cpu);
  }
}

P* releasep() {
  P* p = std::exchange(getg()->m->p, nullptr);
  p->m.store(nullptr, std::memory_order_relaxed);
  return p;
}

void pidleput(P* p) {
  require(p->queue.empty(), "pidleput: the P has work");
  if (p->timers.empty()) sched->ps_with_timers.erase(p->id);
  sched->idle_ps.insert(p->id);
  p->idle_link = std::exchange(sched->idle_p, p);
  ++sched->idle_p_count;
  p->idle_since = nanotime1();
}

[[gnu::noinline]] P* pidleget() {
  stack_check();
  P* p = sched->idle_p;
  if (p == nullptr) return nullptr;
  sched->ps_with_timers.insert(p->id);
  sched->idle_ps.erase(p->id);
  sched->idle_p = p->idle_link;
  --sched->idle_p_count;
  sched->idle_time += nanotime1() - p->idle_since.exchange(0);
  return p;
}

// If no P is idle, one may be about to be: its M must then spin instead.
[[gnu::noinline]] P* pidleget_spinning() {
  stack_check();
  P* p = pidleget();
  if (p == nullptr) sched->need_spinning = true;
  return p;
}

// Starts an M to look for work, unless one is looking. With no idle P this is still five locked operations.
[[gnu::noinline]] void wakep() {
  stack_check();
  int none = 0;
  if (sched->spinning_count != 0 || !sched->spinning_count.compare_exchange_strong(none, 1)) return;
  M* m = acquirem();
  sched->lock.lock();
  P* p = pidleget_spinning();
  if (p == nullptr) require(--sched->spinning_count >= 0, "negative count of spinning Ms");
  sched->lock.unlock();
  if (p != nullptr) startm(p, true);
  releasem(m);
}

// Starts an M on each of up to `count` idle Ps, for goroutines just put in the global queue.
void start_idle_ps(int count) {
  for (; count > 0; --count) {
    const std::scoped_lock hold(sched->lock);
    P* p = pidleget_spinning();
    if (p == nullptr) return;
    if (M* m = assign_m(p, false); m != nullptr) m->park.wake();
  }
}

// Finds a use for a P taken from a system call.
void handoffp(P* p) {
  if (!p->queue.empty() || !sched->queue.empty()) return startm(p, false);
  int none = 0;
  if (sched->spinning_count + sched->idle_p_count == 0 &&
      sched->spinning_count.compare_exchange_strong(none, 1)) {
    sched->need_spinning = false;
    return startm(p, true);
  }
  sched->lock.lock();
  // The last P to go idle does so through an M, which then polls or notices a deadlock.
  const bool needs_m =
      !sched->queue.empty() || (sched->idle_p_count == sched->procs - 1 && sched->last_poll != kPollingNow);
  const std::int64_t when = p->timers.wake_time();
  if (!needs_m) pidleput(p);
  sched->lock.unlock();
  if (needs_m) return startm(p, false);
  if (when != kNever) wake_poller_by(when);
}

// Parks the M until it is given a P.
void stopm() {
  M* m = getg()->m;
  require(m->locks == 0 && m->p == nullptr && !m->spinning, "stopm: the M is still in use");
  sched->lock.lock();
  const bool stopping = sched->stopping;
  if (!stopping) {
    m->idle_link = std::exchange(sched->idle_m, m);
    ++sched->idle_m_count;
    check_deadlock();
  }
  sched->lock.unlock();
  if (!stopping) idle_wait([m](std::int64_t deadline) { m->park.sleep(deadline); });
  m->park.clear();
  if (m->next_p == nullptr) exit_m();
  acquirep(std::exchange(m->next_p, nullptr));
}

// Makes every M end the next time that it looks for work.
void stop_all() {
  const std::scoped_lock hold(sched->lock);
  sched->stopping = true;
  while (sched->idle_m != nullptr) std::exchange(sched->idle_m, sched->idle_m->idle_link)->park.wake();
  sched->poller.interrupt();
  for (P& p : sched->all_p) preempt_one(&p, Preemption::signal);
}

}  // namespace gmp
