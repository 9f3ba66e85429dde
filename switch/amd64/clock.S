// Reading the clock. Like Go's, it leaves word in the M of where it was called from, for a profiler's signal that
// arrives in the kernel's code.
#include "switch/amd64/macros.inc"

#define CLOCK_MONOTONIC 1

// rdi: the current g. The frame pointer stays linked to its stack.
FUNCTION gmp_nanotime
  OPEN_FRAME
  push %rbx
  .cfi_offset %rbx, -24
  mov G_M(%rdi), %rbx
  push M_VDSO_PC(%rbx)
  push M_VDSO_SP(%rbx)
  mov 8(%rbp), %rax
  mov %rax, M_VDSO_PC(%rbx)
  lea 16(%rbp), %rax
  mov %rax, M_VDSO_SP(%rbx)
  mov %rsp, %rsi
  cmp M_CURG(%rbx), %rdi
  jne 1f
  mov M_G0(%rbx), %rsi
  mov G_SCHED+GOBUF_SP(%rsi), %rsi
1:
  sub $16, %rsi                     // a timespec
  and $-16, %rsi
  mov %rsi, %rsp
  mov $CLOCK_MONOTONIC, %edi
  call *clock_gettime@GOTPCREL(%rip)
  imul $1000000000, (%rsp), %rax
  add 8(%rsp), %rax
  lea -24(%rbp), %rsp
  pop M_VDSO_SP(%rbx)
  pop M_VDSO_PC(%rbx)
  pop %rbx
  pop %rbp
  .cfi_def_cfa %rsp, 8
  ret
END gmp_nanotime
