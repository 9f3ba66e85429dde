// Moving between a goroutine's stack and its thread's scheduler stack, g0.
//
// Go has no callee-saved registers, so its switch saves none. Neither does this one: mcall tells the compiler
// that every register is lost, and its caller spills what is live, as a Go function would.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <cstdint>

#include "switch/atomics.hpp"
#include "switch/g_register.hpp"
#include "switch/intrinsic.hpp"
#include "switch/layout.h"

namespace gmp {

// All that is kept of a goroutine that is not running.
struct Gobuf {
  std::uintptr_t sp = 0;
  std::uintptr_t pc = 0;
  G* g = nullptr;
  void* ctxt = nullptr;   // arrives at pc as the first argument
  std::uintptr_t lr = 0;  // arm64 only
  std::uintptr_t bp = 0;
};
static_assert(offsetof(Gobuf, sp) == GOBUF_SP && offsetof(Gobuf, pc) == GOBUF_PC);
static_assert(offsetof(Gobuf, g) == GOBUF_G && offsetof(Gobuf, ctxt) == GOBUF_CTXT);
static_assert(offsetof(Gobuf, lr) == GOBUF_LR && offsetof(Gobuf, bp) == GOBUF_BP);

// The head of a function value; what it captured follows.
struct Closure {
  void (*code)(Closure*) = nullptr;
};

// Runs on g0 and never returns: it ends by resuming some goroutine.
using Callback = void (*)(G*);

extern "C" {

// Resumes the goroutine saved in `saved`. It never returns, but is not declared so, because compilers
// optimise every path to such a call for size.
void gmp_gogo(Gobuf* saved);

// Calls `function` on g0 and comes back.
void gmp_systemstack(void (*function)(void*), void* argument);

// Makes `saved`, whose sp is the 16-byte aligned top of a stack, look as if goexit had just called `closure`.
void gmp_gostartcall(Gobuf* saved, Closure* closure);

// Reads the monotonic clock on the stack of g's g0, as Go's nanotime1 does, so that a goroutine's own stack
// needs no room for the kernel's code.
std::int64_t gmp_nanotime(G* g);

// Entered only through the inline functions below, or named for their addresses.
void gmp_mcall();
void gmp_mstart();
void gmp_morestack();
void gmp_goexit();
void gmp_async_preempt();
void gmp_async_resume();

// The runtime supplies these.
void gmp_newstack(G* g);         // on g0, after a stack check failed
void gmp_async_preempted(G* g);  // on g0, after a signal stopped g
void gmp_goexit1();              // on a goroutine whose function has returned
void gmp_bad_switch();           // g0 tried to switch to itself
}

// The thread's copy of getg(), for code that cannot trust the register: a signal handler, or a thread that
// may be outside the runtime, where it is null. Read afresh each time, since a goroutine may wake on another
// thread.
inline G* thread_g();
inline void set_thread_g(G* g);

// The running goroutine, or g0.
GMP_INTRINSIC G* getg() { return kGInRegister ? g_register : thread_g(); }

inline void setg(G* g) {
  set_thread_g(g);
  if (kGInRegister) g_register = g;
}

// Code built without g_register.hpp, such as a library's, keeps its own value in g's register. A function
// that it calls must declare one of these before it uses the runtime.
class ForeignCall {
 public:
  ForeignCall() : callers_(g_register) {
    if (kGInRegister) g_register = thread_g();
  }
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;
  ~ForeignCall() {
    if (kGInRegister) g_register = callers_;
  }

 private:
  G* callers_;
};

// Saves the running goroutine and calls `callback` with it on g0. Returns once the goroutine is resumed.
// A caller that has the running goroutine at hand passes it as `self`, as Go's always do in a register.
inline void mcall(G* self, Callback callback);
GMP_INTRINSIC void mcall(Callback callback) { mcall(getg(), callback); }

// Makes the rest of this thread's stack g0's and calls `callback` there. Returns once g0 itself is resumed.
inline void mstart(Callback callback);

// Go's function prologue: enters morestack if the stack is short or preemption has been requested.
inline void stack_check();

// A system call made in place, which returns -errno on failure.
inline long raw_syscall(long number, long first = 0, long second = 0, long third = 0);

// Tells the CPU that this is a spin loop.
inline void cpu_relax();

// Where a signal interrupted its thread.
inline std::uintptr_t interrupted_pc(const ucontext_t& context);
inline std::uintptr_t interrupted_sp(const ucontext_t& context);

// Makes the interrupted code appear to have called gmp_async_preempt, which needs this much stack.
inline void inject_async_preempt(ucontext_t& context);
constexpr std::size_t kAsyncPreemptStack = 4608;

}  // namespace gmp

#include GMP_SWITCH_ARCH
