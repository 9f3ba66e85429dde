// Reading the clock. Like Go's, it leaves word in the M of where it was called from, for a profiler's signal that
// arrives in the kernel's code.
#include "switch/arm64/macros.inc"

#define CLOCK_MONOTONIC 1

// x0: the current g. The frame pointer stays linked to its stack.
FUNCTION gmp_nanotime
  BTI_C
  OPEN_FRAME
  ldr x2, [x0, #G_M]
  ldp x3, x4, [x2, #M_VDSO_SP]
  stp x3, x4, [sp, #-32]!
  str x2, [sp, #16]
  add x3, x29, #16
  stp x3, x30, [x2, #M_VDSO_SP]
  mov x1, sp
  ldr x3, [x2, #M_CURG]
  cmp x0, x3
  b.ne 1f
  ldr x1, [x2, #M_G0]
  ldr x1, [x1, #G_SCHED+GOBUF_SP]
1:
  sub x1, x1, #16                   // a timespec
  mov sp, x1
  mov w0, #CLOCK_MONOTONIC
  bl clock_gettime
  ldp x0, x1, [sp]
  mov x2, #(1000000000 & 0xffff)
  movk x2, #(1000000000 >> 16), lsl #16
  madd x0, x0, x2, x1
  ldp x3, x4, [x29, #-32]
  ldr x2, [x29, #-16]
  stp x3, x4, [x2, #M_VDSO_SP]
  mov sp, x29
  CLOSE_FRAME
  ret
END gmp_nanotime
