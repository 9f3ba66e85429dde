// Preemption at an arbitrary instruction. The signal handler has made the goroutine appear to call
// gmp_async_preempt, and every register is live.
//
//     16(%rbp)  the interrupted code's red zone, 128 bytes
//      8(%rbp)  its pc
//      0(%rbp)  its bp
//     -8(%rbp)  the flags, then 14 general registers
//      0(%rsp)  the XSAVE area, 64-byte aligned
#include "switch/amd64/macros.inc"

#define RED_ZONE 128
#define PUSHED (15 * 8)
#define XSAVE_FEATURES 0xe7         /* x87, SSE, AVX and AVX-512, as far as the CPU has them */
#define XSAVE_SIZE 2688
#define XSAVE_HEADER 512

FUNCTION gmp_async_preempt
  .cfi_signal_frame
  .cfi_def_cfa_offset RED_ZONE + 8
  .cfi_offset %rip, -(RED_ZONE + 8)
  push %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %rbp, 0
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  pushf
  .irp register, rax, rcx, rdx, r8, r9, r10, r11
  push %\register
  .endr
  GMP_BORDER 0                      // no sooner, since a hook may change those
  .irp register, rbx, rsi, rdi, r12, r13, r14, r15
  push %\register
  .endr
  cld
  sub $XSAVE_SIZE, %rsp
  and $-64, %rsp
  xor %edx, %edx
  .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
  mov %rdx, XSAVE_HEADER+\offset(%rsp)  // XRSTOR rejects a header that XSAVE left partly unwritten
  .endr
  mov $XSAVE_FEATURES, %eax
  xsave64 (%rsp)
  lea gmp_async_preempted(%rip), %rdi
  mov CURRENT_G, %r14
  call gmp_mcall
END gmp_async_preempt

// mcall returns here.
FUNCTION gmp_async_resume, 0
  .cfi_signal_frame
  .cfi_def_cfa %rbp, RED_ZONE + 16
  .cfi_offset %rip, -(RED_ZONE + 8)
  .cfi_offset %rbp, -(RED_ZONE + 16)
  xor %edx, %edx
  mov $XSAVE_FEATURES, %eax
  xrstor64 (%rsp)
  lea -PUSHED(%rbp), %rsp
  .irp register, r15, r14, r13, r12, rdi, rsi, rbx, r11, r10, r9, r8, rdx, rcx, rax
  pop %\register
  .endr
  popf
  pop %rbp
  .cfi_def_cfa %rsp, RED_ZONE + 8
  .cfi_restore %rbp
  ret $RED_ZONE
END gmp_async_resume
