// The two ends of a goroutine's stack: goexit at its top, and morestack when it reaches its limit.
// These are the two places where gobuf.lr holds a live value. The variant without it takes a detour in each.
#include "switch/arm64/macros.inc"

// x0: the gobuf. x1: the closure. The return address goes in gobuf.lr.
FUNCTION gmp_gostartcall
  BTI_C
  str x1, [x0, #GOBUF_CTXT]
#ifndef GMP_WITHOUT_LR
  adr x2, .Lreturned
  str x2, [x0, #GOBUF_LR]
  ldr x2, [x1]
#else
  adr x2, gmp_goexit
#endif
  str x2, [x0, #GOBUF_PC]
  ret
END gmp_gostartcall

// The outermost frame of every goroutine. Only the variant without gobuf.lr runs its first instructions.
FUNCTION gmp_goexit
  .cfi_undefined x30
  BTI_JC
  ldr x1, [x0]
  blr x1
.Lreturned:
  bl gmp_goexit1
  brk #0
END gmp_goexit

.macro EACH_REGISTER operation, single
  \operation x0, x1, [sp, #16]
  \operation x2, x3, [sp, #32]
  \operation x4, x5, [sp, #48]
  \operation x6, x7, [sp, #64]
  \operation x8, x9, [sp, #80]
  \operation x10, x11, [sp, #96]
  \operation x12, x13, [sp, #112]
  \operation x19, x20, [sp, #128]
  \operation x21, x22, [sp, #144]
  \operation x23, x24, [sp, #160]
  \operation x25, x26, [sp, #176]
  \operation x27, x28, [sp, #192]
  \operation d8, d9, [sp, #208]
  \operation d10, d11, [sp, #224]
  \operation d12, d13, [sp, #240]
  \operation d14, d15, [sp, #256]
  \single x14, [sp, #272]
.endm
#define SPARE_SLOT 280
#define FRAME 288

// The slow half of a prologue. Like Go's, it spills the function's registers around morestack, so that a check
// that passes costs none. x15: the function's own LR, which is not spilled: gogo puts it back in x30.
FUNCTION gmp_stack_check_failed
  .cfi_return_column x17
  .cfi_register x17, x30
  .cfi_register x30, x15
  BTI_C
  stp x29, x30, [sp, #-FRAME]!
  .cfi_def_cfa_offset FRAME
  .cfi_offset x17, 8 - FRAME
  .cfi_offset x29, -FRAME
  mov x29, sp
  EACH_REGISTER stp, str
#ifdef GMP_WITHOUT_LR
  str x15, [sp, #SPARE_SLOT]
#endif
  mov x3, x15
  bl gmp_morestack
  BTI_J
  .cfi_same_value x30
#ifdef GMP_WITHOUT_LR
  ldr x30, [sp, #SPARE_SLOT]
#endif
  EACH_REGISTER ldp, ldr
  ldp x29, x17, [sp], #FRAME
  .cfi_restore x29
  .cfi_def_cfa_offset 0
  .cfi_same_value x17
  ret x17
END gmp_stack_check_failed

// Saves the goroutine as mcall does, with x3 as its LR and its context register too, then calls newstack on g0.
FUNCTION gmp_morestack
  BTI_C
  GMP_BORDER 0
  mov x4, x0
  CURRENT_G_SLOT x5
  ldr x0, [x5]
  ldr x2, [x0, #G_M]
  ldr x28, [x2, #M_G0]
  mov x1, sp
  str x1, [x0, #G_SCHED+GOBUF_SP]
  str x29, [x0, #G_SCHED+GOBUF_BP]
  str x30, [x0, #G_SCHED+GOBUF_PC]
  LR_MOVE 4, str x3, [x0, #G_SCHED+GOBUF_LR]
  str x4, [x0, #G_SCHED+GOBUF_CTXT]
  cmp x28, x0
  b.eq 1f
  str x28, [x5]
  ldr x1, [x28, #G_SCHED+GOBUF_SP]
  mov sp, x1
  .cfi_undefined x30
  mov x29, xzr
  str xzr, [sp, #-16]!
  adrp x4, gmp_newstack
  add x4, x4, #:lo12:gmp_newstack
  GMP_BORDER 1
  blr x4
1:
  bl gmp_bad_switch
END gmp_morestack
