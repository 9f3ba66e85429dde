// The heart of a switch: a goroutine parks or yields, g0 picks another, and executes it.
#include <mutex>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

[[gnu::noinline]] void park_m(G* g) {
  stack_check();
  M* m = getg()->m;
  check_tracing();
  check_off(g->bubble);
  casgstatus(g, Status::running, Status::waiting);
  dropg();

  // Only now may a waker find g: until this point, its stack and its status were still in use.
  if (const ParkCommit commit = m->park_commit; commit != nullptr) {
    const bool parked = commit(g, m->park_argument);
    store_pointer(m->park_commit, nullptr);
    m->park_argument = nullptr;
    if (!parked) {
      check_tracing();
      casgstatus(g, Status::waiting, Status::runnable);
      execute(g, true);
    }
  }
  schedule();
}

[[gnu::noinline]] void yield_to_global_queue(G* g) {
  stack_check();
  check_tracing();
  require(g->status == Status::running, "yield: the goroutine is not running");
  casgstatus(g, Status::running, Status::runnable);
  dropg();
  sched->lock.lock();
  sched->queue.push_back(g);
  sched->lock.unlock();
  wakep();
  schedule();
}

// A spinning M that finds work starts another, since there may be more.
[[gnu::noinline]] void stop_spinning(M* m) {
  m->spinning = false;
  require(--sched->spinning_count >= 0, "more threads stopped spinning than had begun");
  wakep();
}

[[gnu::noinline]] void release_gc_worker(const P* p) {
  stack_check();
  check_off(p->gc_worker);
}

// The reverse of dropg. The store is plain, as in Go: the locked operations that queued g have published it,
// though ThreadSanitizer can see that only for this thread.
[[gnu::always_inline]] inline void attach(M* m, G* g) {
  check_off(unmodelled.write_barrier);
  m->curg.store(g, sanitizers::kThread ? std::memory_order_release : std::memory_order_relaxed);
  store_pointer(g->m, m);
}

// Forgets how the goroutine last stopped, and any request that it should.
[[gnu::always_inline]] inline void clear_stop(G* g) {
  g->stackguard0 = g->stack.low + kStackGuard;
  g->preempt = false;
  g->at_stack_check = false;
  g->wait_since = 0;
}

}  // namespace

[[gnu::noinline]] void gopark(ParkCommit commit, void* argument, WaitReason reason) {
  stack_check();
  M* m = acquirem();
  G* g = m->curg.load(std::memory_order_relaxed);
  require(g->status == Status::running, "gopark: the goroutine is not running");
  store_pointer(m->park_argument, argument);
  m->park_commit = commit;
  g->wait_reason = reason;
  m->park_trace_reason = static_cast<std::uint8_t>(reason);
  m->park_trace_depth = 1;
  releasem(m);
  mcall(g, park_m);
}

[[gnu::noinline]] void ready(G* g) {
  stack_check();
  const Status status = g->status;
  M* m = acquirem();
  require(status == Status::waiting, "ready: the goroutine is not waiting");
  check_tracing();
  casgstatus(g, Status::waiting, Status::runnable);
  runqput(m->p, g, true);
  wakep();
  releasem(m);
}

[[gnu::noinline]] void runqputslow(P* p, G* g) {
  GQueue overflow;
  while (!p->queue.spill(g, overflow)) {
    if (p->queue.put(g, false) == nullptr) return;
  }
  p->counts.overflows += 1;
  const std::scoped_lock hold(sched->lock);
  sched->queue.append(overflow);
}

[[gnu::noinline]] void schedule() {
  stack_check();
  M* m = getg()->m;
  sanitizers::announce_stack(m->g0->stack);
  require(m->locks == 0, "a thread came to pick a goroutine with a lock in hand");
  check_off(m->locked_goroutine, m->in_cgo);
  m->p->preempt = false;
  require(!m->spinning || m->p->queue.empty(),
          "a thread is searching other Ps though its own has a goroutine");

  const Next next = find_runnable();

  drop_p_snapshot(m);
  release_gc_worker(m->p);
  check_off(unmodelled.freezing);
  if (m->spinning) stop_spinning(m);
  check_off(unmodelled.user_goroutines_disabled, next.g->locked_thread);
  execute(next.g, next.inherit_time);
}

[[gnu::noinline]] void execute(G* g, bool inherit_time) {
  stack_check();
  M* m = getg()->m;
  attach(m, g);
  casgstatus(g, Status::runnable, Status::running);
  clear_stop(g);

  P* p = m->p;
  p->counts.switches += 1;
  if (!inherit_time) p->schedtick += 1;
  check_off(unmodelled.goroutine_profile, unmodelled.cpu_profile, m->cpu_profile,
            unmodelled.constant_time_mode, unmodelled.tracing);
  resume(g);
}

[[gnu::noinline]] void gosched_m(G* g) {
  stack_check();
  yield_to_global_queue(g);
}

[[gnu::noinline]] void gopreempt_m(G* g) {
  stack_check();
  yield_to_global_queue(g);
}

// Yields to this P's ring instead, so the goroutine comes round again soon.
void goyield_m(G* g) {
  stack_check();
  check_tracing();
  casgstatus(g, Status::running, Status::runnable);
  dropg();
  runqput(getg()->m->p, g, false);
  schedule();
}

}  // namespace gmp
