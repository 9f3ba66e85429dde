// A system call switches no goroutine. It stays on its thread and keeps its P, unless sysmon takes that away.
#include "core/syscall.hpp"

#include <mutex>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

[[gnu::always_inline]] inline void change_status(G* g, Status from, Status to) {
  check_off(g->bubble);
  if (Status seen = from; !g->status.compare_exchange_strong(seen, to)) casgstatus(g, from, to);
}

// Where the goroutine made its call, for whoever would look at its stack meanwhile.
struct CallSite {
  std::uintptr_t pc;
  std::uintptr_t sp;
};

[[gnu::noinline]] void save_in_gobuf(CallSite site, std::uintptr_t bp) {
  G* g = getg();
  require(g != g->m->g0 && g->sched.ctxt == nullptr, "a system call from g0, or from a prologue");
  g->sched.pc = site.pc;
  g->sched.sp = site.sp;
  g->sched.lr = 0;
  g->sched.bp = bp;
}

[[gnu::noinline]] void reentersyscall(CallSite site, std::uintptr_t bp) {
  G* g = getg();
  M* m = g->m;
  ++m->locks;
  g->stackguard0 = kStackPreempt;  // catches a stack check, which could switch without a P
  g->no_stack_checks = true;
  m->syscall_tick = m->p->syscall_tick;
  m->old_p = m->p;
  check_off(m->p->safe_point_function, unmodelled.tracing, unmodelled.stopping_the_world);

  require(g->reserved.range.contains(site.sp) && g->reserved.range.contains(bp),
          "entersyscall: not on the goroutine's stack");
  save_in_gobuf(site, bp);
  g->syscall_pc = site.pc;
  g->syscall_sp = site.sp;
  g->syscall_bp = bp;
  change_status(g, Status::running, Status::syscall);
  if (sched->sysmon_waiting) [[unlikely]] {
    systemstack([] {
      const std::scoped_lock hold(sched->lock);
      wake_sysmon();
    });
  }
  --m->locks;
}

[[gnu::noinline]] void entersyscall() {
  const auto* frame = static_cast<const std::uintptr_t*>(__builtin_frame_address(0));
  const auto pc = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  reentersyscall({pc, reinterpret_cast<std::uintptr_t>(frame)}, *frame);
}

// Go reaches the kernel through two more frames, and each return costs if the kernel has cleared the
// predictor.
[[gnu::noinline]] long enter_kernel(long number, long first, long second, long third) {
  return raw_syscall(number, first, second, third);
}

[[gnu::noinline]] long unannounced_syscall(long number, long first, long second, long third) {
  return enter_kernel(number, first, second, third);
}

// Prefers the P that this M had, if its new holder is in a system call too.
P* find_p_after_syscall(P* old) {
  if (SyscallHold hold(old); hold) {
    hold.take_p();
    return old;
  }
  if (sched->idle_p_count == 0) return nullptr;
  const std::scoped_lock hold(sched->lock);
  P* p = pidleget();
  if (p != nullptr) wake_sysmon();
  return p;
}

void exitsyscall_without_p(G* g) {
  check_tracing();
  casgstatus(g, Status::running, Status::runnable);
  dropg();
  sched->lock.lock();
  P* p = pidleget();
  if (p == nullptr) {
    sched->queue.push_back(g);
  } else {
    wake_sysmon();
  }
  sched->lock.unlock();
  if (p != nullptr) {
    acquirep(p);
    execute(g, false);
  }
  stopm();
  schedule();
}

[[gnu::noinline]] void exitsyscall() {
  G* g = getg();
  M* m = g->m;
  ++m->locks;
  require(g->syscall_sp != 0, "exitsyscall: not in a system call");
  g->wait_since = 0;
  check_off(unmodelled.freezing);
  change_status(g, Status::syscall, Status::running);
  P* old = std::exchange(m->old_p, nullptr);
  if (m->p == nullptr) [[unlikely]] {
    systemstack([old] {
      if (P* p = find_p_after_syscall(old); p != nullptr) acquirep(p);
    });
  }
  check_tracing();
  check_off(unmodelled.goroutine_profile);
  --m->locks;
  if (m->p == nullptr) [[unlikely]]
    mcall(g, exitsyscall_without_p);

  g->m->p->syscall_tick += 1;
  g->syscall_sp = 0;
  g->stackguard0 = g->preempt ? kStackPreempt : g->stack.low + kStackGuard;
  g->no_stack_checks = false;
  check_off(unmodelled.user_goroutines_disabled);
}

}  // namespace

[[gnu::noinline]] long syscall(long number, long first, long second, long third) {
  entersyscall();
  const long result = unannounced_syscall(number, first, second, third);
  exitsyscall();
  return result;
}

SyscallHold::SyscallHold(P* p) {
  const M* m = p->m;
  G* g = m != nullptr ? m->curg.load() : nullptr;
  Status expected = Status::syscall;
  if (g == nullptr || g->status != expected) return;
  if (!g->status.compare_exchange_strong(expected, Status::held_in_syscall)) return;
  g_ = g;
  if (g->m->p != p) release();  // it has moved since the loads above
}

void SyscallHold::take_p() {
  P* p = std::exchange(g_->m->p, nullptr);
  p->m = nullptr;
  p->syscall_tick += 1;
  release();
}

void SyscallHold::release() {
  if (g_ != nullptr) std::exchange(g_, nullptr)->status = Status::syscall;
}

}  // namespace gmp
