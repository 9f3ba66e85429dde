// Starting and ending goroutines. A dead one keeps its stack and waits in a free list to be used again.
#include <cstdlib>
#include <mutex>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

constexpr int kMostFreeOnP = 64;
constexpr std::uint64_t kIdBatch = 16;
constexpr std::int64_t kStackBytesSlack = 8 << 10;

[[gnu::noinline]] G* gfget(P* p) {
  stack_check();
  if (p->free_goroutines.empty() && !sched->free_goroutines.empty()) {
    const std::scoped_lock hold(sched->free_lock);
    while (p->free_goroutines.size() < kMostFreeOnP / 2 && !sched->free_goroutines.empty()) {
      p->free_goroutines.push(sched->free_goroutines.pop());
    }
  }
  return p->free_goroutines.pop();
}

[[gnu::noinline]] void gfput(P* p, G* g) {
  stack_check();
  require(g->status == Status::dead, "gfput: the goroutine is not dead");
  if (!g->reserved.guarded && stack_overflowed(g, g->sched.sp)) die_of_stack_overflow(g);
  if (g->stack.size() != kStackMin) reset_stack(g);
  p->free_goroutines.push(g);
  if (p->free_goroutines.size() >= kMostFreeOnP) {
    const std::scoped_lock hold(sched->free_lock);
    while (p->free_goroutines.size() >= kMostFreeOnP / 2)
      sched->free_goroutines.push(p->free_goroutines.pop());
  }
}

void count_stack_bytes(P* p, std::int64_t change) {
  p->stack_bytes += change;
  if (std::abs(p->stack_bytes) >= kStackBytesSlack) sched->stack_bytes += std::exchange(p->stack_bytes, 0);
}

std::uint64_t take_id(P* p) {
  if (p->next_id == p->end_id) {
    p->next_id = sched->last_id.fetch_add(kIdBatch) + 1;
    p->end_id = p->next_id + kIdBatch;
  }
  return p->next_id++;
}

[[gnu::noinline]] void gdestroy(G* g) {
  stack_check();
  M* m = getg()->m;
  casgstatus(g, Status::running, Status::dead);
  count_stack_bytes(m->p, -static_cast<std::int64_t>(g->stack.size()));
  check_off(g->locked_thread, unmodelled.gc_marking);
  g->wait_reason = WaitReason::none;
  store_pointer(g->param, nullptr);
  g->wake_at = 0;
  dropg();
  gfput(m->p, g);
}

[[gnu::noinline]] void goexit0(G* g) {
  stack_check();
  gdestroy(g);
  schedule();
}

}  // namespace

G* allocate_g(std::size_t stack_bytes) {
  const std::scoped_lock hold(sched->allocation_lock);
  G* g = &sched->all_g.emplace_back();
  g->reserved = sched->stacks.reserve(stack_bytes);
  reset_stack(g);
  casgstatus(g, Status::idle, Status::dead);
  return g;
}

// Makes the dead `g` runnable, as if goexit had just called its function. Go's newproc1.
[[gnu::noinline]] void start_goroutine(G* g, const Launch& launch, const G* parent, std::uintptr_t go_pc) {
  stack_check();
  M* m = acquirem();
  P* p = m->p;
  require(g->status == Status::dead, "a new goroutine is not dead");
  sanitizers::forget_frames(g->reserved.range);

  g->sched = {.sp = (g->stack.high - launch.size) & ~std::uintptr_t{15}, .g = g};
  Closure* closure = launch.move_to(reinterpret_cast<void*>(g->sched.sp), launch.function);
  gmp_gostartcall(&g->sched, closure);
  g->parent_id = parent->id;
  g->go_pc = go_pc;
  g->start_pc = reinterpret_cast<std::uintptr_t>(closure->code);
  g->running_cleanups = false;
  check_off(parent->bubble, unmodelled.goroutine_profile);

  g->tracking_sequence = cheaprand();
  if (g->tracking_sequence % kTrackingPeriod == 0) g->tracking = true;
  count_stack_bytes(p, static_cast<std::int64_t>(g->stack.size()));
  check_tracing();
  g->id = take_id(p);
  casgstatus(g, Status::dead, Status::runnable);
  p->counts.goroutines += 1;
  releasem(m);
}

[[gnu::noinline]] void newproc(const Launch& launch) {
  stack_check();
  const G* parent = getg();
  const auto go_pc = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  systemstack([&launch, parent, go_pc] {
    P* p = getg()->m->p;
    G* g = gfget(p);
    if (g == nullptr) g = allocate_g(sched->config.stack_bytes);
    start_goroutine(g, launch, parent, go_pc);
    runqput(p, g, true);
    wakep();
  });
}

extern "C" void gmp_goexit1() {
  stack_check();
  check_tracing();
  mcall(goexit0);
}

}  // namespace gmp
