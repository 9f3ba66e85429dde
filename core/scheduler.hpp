// What the parts of the runtime ask of each other. The names are Go's.
//
// A function that Go calls is called here too, never inlined, and starts with stack_check() unless Go's is
// nosplit. A goroutine can be preempted at any such check unless it holds a lock or has called acquirem.
#pragma once

#include "core/sanitizers.hpp"
#include "core/state.hpp"

namespace gmp {

// status.cpp
void casgstatus(G* g, Status from, Status to);

// schedule.cpp. Those that run on g0 and end in a switch never return.
void gopark(ParkCommit commit, void* argument, WaitReason reason);
void ready(G* g);
void runqputslow(P* p, G* g);
void schedule();
void execute(G* g, bool inherit_time);
void gopreempt_m(G* g);
void goyield_m(G* g);

// find_runnable.cpp. Blocks until there is something to run.
Next find_runnable();
void drop_p_snapshot(M* m);
void wake_poller_by(std::int64_t when);
void inject_polled(GQueue ready);
std::int64_t earliest_timer();

// threads.cpp
void wakep();
void start_idle_ps(int count);
void handoffp(P* p);
void stopm();
void acquirep(P* p);
P* releasep();
void run_m(M* m);
void exit_m();
void bind_thread(M* m);
void stop_all();
// These need sched->lock.
void check_deadlock();
M* allocate_m();
void pidleput(P* p);
P* pidleget();
P* pidleget_spinning();

// goroutine.cpp
G* allocate_g(std::size_t stack_bytes);
G* newproc1(const Launch& launch, const G* parent, std::uintptr_t go_pc);

// sudog.cpp
Sudog* acquire_sudog();
void release_sudog(Sudog* sudog);

// preempt.cpp
void preempt_one(P* p, Preemption how);
bool can_preempt(const M* m);
void on_preempt_signal(ucontext_t& context);

// sysmon.cpp
void run_sysmon();
void wake_sysmon();  // needs sched->lock

// Unlinks the M from its goroutine.
[[gnu::always_inline]] inline void dropg() {
  M* m = getg()->m;
  m->curg.load(std::memory_order_relaxed)->m = nullptr;
  m->curg.store(nullptr, std::memory_order_relaxed);
}

// Leaves g0 for `g`.
[[gnu::always_inline]] inline void resume(G* g) {
  if constexpr (sanitizers::kAddress) {
    constexpr std::uintptr_t kFrameSlack = 4096;
    const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    sanitizers::announce_stack(g->reserved.range);
    sanitizers::forget_frames({frame - kFrameSlack, getg()->sched.sp});
  }
  gmp_gogo(&g->sched);
}

// Calls `function` on g0 and comes back.
template <typename Function>
[[gnu::always_inline]] inline void systemstack(Function function) {
  gmp_systemstack(
      [](void* closure) {
        stack_check();
        (*static_cast<Function*>(closure))();
      },
      &function);
}

[[gnu::always_inline]] inline void goready(G* g) {
  systemstack([g] { ready(g); });
}

[[gnu::always_inline]] inline void runqput(P* p, G* g, bool as_next) {
  if (G* left_over = p->queue.put(g, as_next); left_over != nullptr) [[unlikely]]
    runqputslow(p, left_over);
}

}  // namespace gmp
