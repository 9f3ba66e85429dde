// mcall, gogo and systemstack, with the loads and stores that Go 1.26 makes.
//
// g0's saved sp never changes while its thread runs goroutines, so each visit starts at the same place and the
// scheduler's frames are abandoned.
#include "switch/arm64/macros.inc"

// x0: the callback. x28: the current g, which gogo puts back there.
// LR is where to resume, so it goes to gobuf.pc, and gobuf.lr has nothing to hold.
FUNCTION gmp_mcall
  BTI_C
  GMP_BORDER 0
  mov x4, x0
  CURRENT_G_SLOT x5
  mov x0, x28
  mov x1, sp
  str x1, [x0, #G_SCHED+GOBUF_SP]
  str x29, [x0, #G_SCHED+GOBUF_BP]
  str x30, [x0, #G_SCHED+GOBUF_PC]
  LR_MOVE 1, str xzr, [x0, #G_SCHED+GOBUF_LR]
  ldr x2, [x0, #G_M]
  ldr x28, [x2, #M_G0]
  cmp x28, x0
  b.eq 1f
  str x28, [x5]
  ldr x1, [x28, #G_SCHED+GOBUF_SP]
  mov sp, x1
  .cfi_undefined x30
  mov x29, xzr                      // ends frame-pointer walks here
  str xzr, [sp, #-16]!
  GMP_BORDER 1
  blr x4
1:
  bl gmp_bad_switch
END gmp_mcall

// x0: the gobuf. A branch through x17 may also land on a function's own pad, as a new goroutine needs.
FUNCTION gmp_gogo
  BTI_C
  GMP_BORDER 2
  mov x5, x0
  ldr x28, [x5, #GOBUF_G]
  ldr x4, [x28]                     // faults here, not later, if there is no g
  CURRENT_G_SLOT x4
  str x28, [x4]
  ldr x1, [x5, #GOBUF_SP]
  mov sp, x1
  .cfi_undefined x30
  ldr x29, [x5, #GOBUF_BP]
  LR_MOVE 2, ldr x30, [x5, #GOBUF_LR]
  ldr x0, [x5, #GOBUF_CTXT]
  str xzr, [x5, #GOBUF_SP]
  str xzr, [x5, #GOBUF_BP]
  LR_MOVE 3, str xzr, [x5, #GOBUF_LR]
  str xzr, [x5, #GOBUF_CTXT]
  ldr x17, [x5, #GOBUF_PC]
  GMP_BORDER 3
  br x17
END gmp_gogo

// x0: the function. x1: its argument. The frame pointer stays linked to the goroutine's stack.
FUNCTION gmp_systemstack
  BTI_C
  mov x17, x0
  mov x0, x1
  CURRENT_G_SLOT x5
  ldr x1, [x5]
  ldr x2, [x1, #G_M]
  ldr x3, [x2, #M_G0]
  cmp x1, x3
  b.eq 2f
  OPEN_FRAME
  ldr x4, [x2, #M_CURG]
  cmp x1, x4
  b.ne 1f
  adr x4, 3f
  str x4, [x1, #G_SCHED+GOBUF_PC]
  mov x4, sp
  str x4, [x1, #G_SCHED+GOBUF_SP]
  str x29, [x1, #G_SCHED+GOBUF_BP]
  str x3, [x5]
  ldr x4, [x3, #G_SCHED+GOBUF_SP]
  mov sp, x4
  str x28, [sp, #-16]!              // not g, in a build that reserves no register
  mov x28, x3
  blr x17
3:
  ldr x28, [sp]
  CURRENT_G_SLOT x5
  ldr x1, [x5]
  ldr x2, [x1, #G_M]
  ldr x1, [x2, #M_CURG]
  str x1, [x5]
  ldr x4, [x1, #G_SCHED+GOBUF_SP]
  mov sp, x4
  ldr x29, [x1, #G_SCHED+GOBUF_BP]
  str xzr, [x1, #G_SCHED+GOBUF_SP]
  str xzr, [x1, #G_SCHED+GOBUF_BP]
  CLOSE_FRAME
  ret
1:
  bl gmp_bad_switch
2:
  br x17
END gmp_systemstack

// x0: the callback. x28: the current g, which is g0.
FUNCTION gmp_mstart
  BTI_C
  OPEN_FRAME
  mov x4, x0
  mov x0, x28
  adr x1, 1f
  str x1, [x0, #G_SCHED+GOBUF_PC]
  mov x1, sp
  str x1, [x0, #G_SCHED+GOBUF_SP]
  str x29, [x0, #G_SCHED+GOBUF_BP]
  .cfi_remember_state
  .cfi_undefined x30
  mov x29, xzr
  .cfi_def_cfa sp, 16
  blr x4
  bl gmp_bad_switch
  .cfi_restore_state
1:
  BTI_J
  CLOSE_FRAME
  ret
END gmp_mstart

  .section .tbss, "awT", %nobits
  .p2align 3
  .globl gmp_current_g
  .hidden gmp_current_g
  .type gmp_current_g, %object
gmp_current_g:
  .zero 8
  .size gmp_current_g, 8
