// Stopping a goroutine that has not asked to stop. A request may be lost; sysmon repeats it.
#include <unistd.h>

#include <csignal>

#include "core/scheduler.hpp"

// The linker defines these if any function is GMP_PREEMPTIBLE.
extern "C" [[gnu::weak]] const char __start_gmp_preemptible[];
extern "C" [[gnu::weak]] const char __stop_gmp_preemptible[];

namespace gmp {
namespace {

void mark(G* g) {
  g->preempt = true;
  g->stackguard0 = kStackPreempt;
}

bool is_safe_point(const G* g, const ucontext_t& context) {
  const Stack code{reinterpret_cast<std::uintptr_t>(__start_gmp_preemptible),
                   reinterpret_cast<std::uintptr_t>(__stop_gmp_preemptible)};
  if (!code.contains(interrupted_pc(context)) || g != g->m->curg || !can_preempt(g->m)) return false;
  const Stack room{g->reserved.range.low + kAsyncPreemptStack, g->reserved.range.high};
  return room.contains(interrupted_sp(context));
}

}  // namespace

bool signal_preemption_works() { return !sanitizers::kThread; }

bool can_preempt(const M* m) { return m->locks == 0 && m->p != nullptr; }

void request_preemption() { mark(getg()); }

void preempt_one(P* p, Preemption how) {
  M* m = p->m;
  if (how == Preemption::none || m == nullptr || m == getg()->m) return;
  G* g = m->curg;
  if (g == nullptr || g->status == Status::syscall) return;
  mark(g);
  if (how == Preemption::signal && signal_preemption_works()) {
    p->preempt = true;
    if (!m->signal_pending.exchange(true)) tgkill(getpid(), m->thread_id, SIGURG);
  }
}

// The handler does not switch. It only edits the context, so that the goroutine does once the handler
// returns.
void on_preempt_signal(ucontext_t& context) {
  const G* g = thread_g();
  if (g == nullptr || !signal_preemption_works()) return;
  M* m = g->m;
  if (m == nullptr) return;
  const bool wanted = g->status == Status::running && (g->preempt || (m->p != nullptr && m->p->preempt));
  if (wanted && is_safe_point(g, context)) inject_async_preempt(context);
  m->signal_pending = false;
}

extern "C" void gmp_async_preempted(G* g) {
  g->m->p->counts.signal_preemptions += 1;
  gopreempt_m(g);
}

}  // namespace gmp
