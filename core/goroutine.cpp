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
  G* g = p->free_goroutines.pop();
  require(g == nullptr || g->stack.size() == kStackMin, "gfget: the stack has grown");
  return g;
}

[[gnu::noinline]] void gfput(P* p, G* g) {
  stack_check();
  require(g->status == Status::dead, "gfput: the goroutine is not dead");
  if (!g->reserved.guarded && stack_overflowed(g, g->sched.sp)) die_of_stack_overflow(g);
  if (g->stack.size() != kStackMin) reset_stack(g);
  p->free_goroutines.push(g);
  if (p->free_goroutines.size() >= kMostFreeOnP) {
    GQueue surplus;
    while (p->free_goroutines.size() >= kMostFreeOnP / 2) surplus.push_back(p->free_goroutines.pop());
    const std::scoped_lock hold(sched->free_lock);
    sched->free_goroutines.push_all(surplus);
  }
}

void count_stack_bytes(P* p, std::int64_t change) {
  p->stack_bytes += change;
  if (std::abs(p->stack_bytes) >= kStackBytesSlack) sched->stack_bytes += std::exchange(p->stack_bytes, 0);
}

std::uint64_t take_id(P* p) {
  if (p->next_id == p->end_id) {
    p->end_id = (sched->last_id += kIdBatch) + 1;
    p->next_id = p->end_id - kIdBatch;
  }
  return p->next_id++;
}

[[gnu::noinline]] const void* record_ancestors() {
  stack_check();
  check_off(unmodelled.ancestor_tracebacks);
  return nullptr;
}

// Makes it look as if goexit had just called the function.
[[gnu::always_inline]] inline void build_first_frame(G* g, const Launch& launch) {
  sanitizers::forget_frames(g->reserved.range);
  g->first_sp = (g->stack.high - launch.size) & ~std::uintptr_t{15};
  g->sched = {.sp = g->first_sp, .g = g};
  Closure* closure = launch.move_to(reinterpret_cast<void*>(g->first_sp), launch.function);
  gmp_gostartcall(&g->sched, closure);
  g->start_pc = reinterpret_cast<std::uintptr_t>(closure->code);
}

[[gnu::always_inline]] inline void inherit(G* g, const G* parent, std::uintptr_t go_pc) {
  g->parent_id = parent->id;
  g->go_pc = go_pc;
  store_pointer(g->ancestors, record_ancestors());
  g->fips_bypass = parent->fips_bypass;
  g->wants_constant_time = parent->wants_constant_time;
  if (is_system_goroutine(g)) {
    ++sched->system_goroutines;
  } else {
    store_pointer(g->bubble, parent->bubble);
    store_pointer(g->profile_labels, parent->profile_labels);
    check_off(unmodelled.goroutine_profile);
  }
}

// Leaves nothing for the G's next life to find, but for its stack and its timer.
[[gnu::always_inline]] inline void wipe(G* g) {
  check_off(g->locked_thread, unmodelled.gc_marking, unmodelled.write_barrier);
  g->unwinding = {};
  g->param = nullptr;
  g->wait_reason = WaitReason::none;
  g->stop_when_preempted = g->panic_on_fault = g->fips_bypass = false;
  g->locked_thread = 0;
  g->secret_depth = 0;
  g->print_buffer = {};
  g->profile_labels = nullptr;
  g->bubble = 0;
}

[[gnu::noinline]] void gdestroy(G* g) {
  stack_check();
  P* p = getg()->m->p;
  casgstatus(g, Status::running, Status::dead);
  count_stack_bytes(p, -static_cast<std::int64_t>(g->stack.size()));
  if (is_system_goroutine(g)) --sched->system_goroutines;
  wipe(g);
  dropg();
  gfput(p, g);
}

[[gnu::noinline]] void goexit0(G* g) {
  stack_check();
  gdestroy(g);
  schedule();
}

}  // namespace

G* allocate_g(std::size_t stack_bytes) {
  const std::scoped_lock hold(sched->allocation_lock);
  G* g = sched->all_g.allocate();
  g->reserved = sched->stacks.reserve(stack_bytes);
  reset_stack(g);
  casgstatus(g, Status::idle, Status::dead);
  return g;
}

// Returns a goroutine that is runnable, and in no queue yet.
[[gnu::noinline]] G* newproc1(const Launch& launch, const G* parent, std::uintptr_t go_pc) {
  stack_check();
  M* m = acquirem();
  P* p = m->p;
  G* g = gfget(p);
  if (g == nullptr) g = allocate_g(sched->config.stack_bytes);
  require(g->stack.high != 0 && g->status == Status::dead, "a new goroutine has no stack, or is not dead");

  build_first_frame(g, launch);
  inherit(g, parent, go_pc);
  g->id = take_id(p);
  g->running_cleanups = false;
  g->trace_sequence = {};
  g->tracking_sequence = cheaprand();
  if (g->tracking_sequence % kTrackingPeriod == 0) g->tracking = true;

  count_stack_bytes(p, static_cast<std::int64_t>(g->stack.size()));
  p->counts.goroutines += 1;
  check_tracing();
  casgstatus(g, Status::dead, Status::runnable);
  releasem(m);
  return g;
}

[[gnu::noinline]] void newproc(const Launch& launch) {
  stack_check();
  const G* parent = getg();
  const auto go_pc = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  systemstack([&launch, parent, go_pc] {
    G* g = newproc1(launch, parent, go_pc);
    runqput(getg()->m->p, g, true);
    wakep();
  });
}

extern "C" void gmp_goexit1() {
  stack_check();
  check_tracing();
  mcall(goexit0);
}

}  // namespace gmp
