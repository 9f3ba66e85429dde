// The arm64 half of switch/switch.hpp.
#pragma once

#include "switch/arm64/atomics.hpp"

#define GMP_CALLER_SAVED_VECTORS                                                                          \
  "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", \
      "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31"

// All but x0 and x28, which carry arguments, x18, which is reserved, and sp and x29, which the gobuf keeps.
#define GMP_OTHER_REGISTERS                                                                                  \
  "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",     \
      "x17", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x30", "v8", "v9", "v10", "v11", \
      "v12", "v13", "v14", "v15", GMP_CALLER_SAVED_VECTORS

#define GMP_CURRENT_G_ADDRESS                         \
  "mrs %0, tpidr_el0\n"                               \
  "add %0, %0, #:tprel_hi12:gmp_current_g, lsl #12\n" \
  "add %0, %0, #:tprel_lo12_nc:gmp_current_g\n"

namespace gmp {

constexpr bool kHasLinkRegister = true;

GMP_INTRINSIC G* thread_g() {
  G* g = nullptr;
  asm volatile(GMP_CURRENT_G_ADDRESS "ldr %0, [%0]" : "=r"(g));
  return g;
}

inline void set_thread_g(G* g) {
  G** slot = nullptr;
  asm volatile(GMP_CURRENT_G_ADDRESS "str %1, [%0]" : "=&r"(slot) : "r"(g) : "memory");
}

// gogo comes back by a branch, not a return, so a landing pad follows the call: hint 36 is BTI J.
GMP_INTRINSIC void mcall(G* self, Callback callback) {
  register G* g asm("x28") = self;
  register Callback argument asm("x0") = callback;
  asm volatile("bl gmp_mcall\nhint #36" : "+r"(argument) : "r"(g) : GMP_OTHER_REGISTERS, "cc", "memory");
}

[[gnu::always_inline]] inline void mstart(Callback callback) {
  register G* g asm("x28") = getg();
  register Callback argument asm("x0") = callback;
  asm volatile("bl gmp_mstart" : "+r"(argument) : "r"(g) : GMP_OTHER_REGISTERS, "cc", "memory");
}

// The compiler is not told that LR changes, so a leaf keeps its return address there, as in Go.
GMP_INTRINSIC void stack_check() {
  std::uintptr_t sp = 0;
  std::uintptr_t guard = 0;
  asm volatile("mov %0, sp\nldr %1, [%2, %3]" : "=&r"(sp), "=r"(guard) : "r"(getg()), "i"(G_STACKGUARD0));
  if (__builtin_expect(sp <= guard, false)) {
    asm volatile("mov x15, x30\nbl gmp_stack_check_failed"
                 :
                 :
                 : "x15", "x16", "x17", GMP_CALLER_SAVED_VECTORS, "cc", "memory");
  }
}

[[gnu::always_inline]] inline long raw_syscall(long number, long first, long second, long third) {
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = first;
  register long x1 asm("x1") = second;
  register long x2 asm("x2") = third;
  asm volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
}

[[gnu::always_inline]] inline void cpu_relax() { asm volatile("yield"); }

inline std::uintptr_t interrupted_pc(const ucontext_t& context) { return context.uc_mcontext.pc; }
inline std::uintptr_t interrupted_sp(const ucontext_t& context) { return context.uc_mcontext.sp; }

// The interrupted LR may be live, so it goes on the stack before the interrupted pc takes its place.
[[gnu::no_sanitize_address]] inline void inject_async_preempt(ucontext_t& context) {
  mcontext_t& machine = context.uc_mcontext;
  machine.sp -= 16;
  *reinterpret_cast<std::uint64_t*>(machine.sp) = machine.regs[30];
  machine.regs[30] = machine.pc;
  machine.pc = reinterpret_cast<std::uintptr_t>(&gmp_async_preempt);
}

}  // namespace gmp
