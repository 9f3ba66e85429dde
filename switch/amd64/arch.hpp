// The amd64 half of switch/switch.hpp.
#pragma once

#define GMP_VECTOR_REGISTERS                                                                                 \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", \
      "xmm13", "xmm14", "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)"

// All but rdi and r14, which carry arguments, and rsp and rbp, which the gobuf keeps.
#define GMP_OTHER_REGISTERS \
  "rax", "rbx", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "r12", "r13", "r15", GMP_VECTOR_REGISTERS

namespace gmp {

constexpr bool kHasLinkRegister = false;

// The compiler's are the instructions that Go uses.
using GoAtomics = CompilerAtomics;

GMP_INTRINSIC G* thread_g() {
  G* g = nullptr;
  asm volatile("mov %%fs:gmp_current_g@tpoff, %0" : "=r"(g));
  return g;
}

inline void set_thread_g(G* g) { asm volatile("mov %0, %%fs:gmp_current_g@tpoff" : : "r"(g) : "memory"); }

GMP_INTRINSIC void mcall(G* self, Callback callback) {
  register G* g asm("r14") = self;
  asm volatile("call gmp_mcall" : "+D"(callback) : "r"(g) : GMP_OTHER_REGISTERS, "cc", "memory");
}

[[gnu::always_inline]] inline void mstart(Callback callback) {
  register G* g asm("r14") = getg();
  asm volatile("call gmp_mstart" : "+D"(callback) : "r"(g) : GMP_OTHER_REGISTERS, "cc", "memory");
}

GMP_INTRINSIC void stack_check() {
  bool failed = false;
  asm volatile("cmp %c2(%1), %%rsp" : "=@ccbe"(failed) : "r"(getg()), "i"(G_STACKGUARD0));
  if (__builtin_expect(failed, false)) {
    asm volatile("call gmp_stack_check_failed" : : : GMP_VECTOR_REGISTERS, "cc", "memory");
  }
}

[[gnu::always_inline]] inline long raw_syscall(long number, long first, long second, long third) {
  asm volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
  return number;
}

[[gnu::always_inline]] inline void cpu_relax() { asm volatile("pause"); }

inline std::uintptr_t interrupted_pc(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RIP]; }
inline std::uintptr_t interrupted_sp(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RSP]; }

[[gnu::no_sanitize_address]] inline void inject_async_preempt(ucontext_t& context) {
  constexpr greg_t kRedZone = 128;
  greg_t* registers = context.uc_mcontext.gregs;
  registers[REG_RSP] -= kRedZone + 8;
  *reinterpret_cast<greg_t*>(registers[REG_RSP]) = registers[REG_RIP];
  registers[REG_RIP] = reinterpret_cast<greg_t>(&gmp_async_preempt);
}

}  // namespace gmp
