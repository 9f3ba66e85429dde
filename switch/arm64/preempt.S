// Preemption at an arbitrary instruction. The signal handler has made the goroutine appear to call
// gmp_async_preempt, and every register is live but x18, which preemptible code is compiled not to use.
//
//   FRAME  the interrupted LR, pushed by the handler
//     256  v0-v31
//     240  NZCV and FPSR
//      16  x0-x17 and x19-x28
//       0  x29 and the interrupted pc
#include "switch/arm64/macros.inc"

#define FLAGS 240
#define VECTORS 256
#define FRAME 768

.macro HOOK_REGISTERS operation
  \operation x8, x9, [sp, #16]
  \operation x10, x11, [sp, #32]
  \operation x12, x13, [sp, #48]
  \operation x14, x15, [sp, #64]
.endm

.macro OTHER_REGISTERS operation
  \operation x0, x1, [sp, #80]
  \operation x2, x3, [sp, #96]
  \operation x4, x5, [sp, #112]
  \operation x6, x7, [sp, #128]
  \operation x16, x17, [sp, #144]
  \operation x19, x20, [sp, #160]
  \operation x21, x22, [sp, #176]
  \operation x23, x24, [sp, #192]
  \operation x25, x26, [sp, #208]
  \operation x27, x28, [sp, #224]
.endm

.macro VECTOR_REGISTERS operation
  add x9, sp, #VECTORS
  \operation {v0.16b-v3.16b}, [x9], #64
  \operation {v4.16b-v7.16b}, [x9], #64
  \operation {v8.16b-v11.16b}, [x9], #64
  \operation {v12.16b-v15.16b}, [x9], #64
  \operation {v16.16b-v19.16b}, [x9], #64
  \operation {v20.16b-v23.16b}, [x9], #64
  \operation {v24.16b-v27.16b}, [x9], #64
  \operation {v28.16b-v31.16b}, [x9]
.endm

.macro DESCRIBE_FRAME
  .cfi_signal_frame
  .cfi_return_column x18
  .cfi_def_cfa_offset FRAME + 16
  .cfi_offset x29, -(FRAME + 16)
  .cfi_offset x18, -(FRAME + 8)
  .cfi_offset x30, -16
.endm

FUNCTION gmp_async_preempt
  BTI_JC                            // the signal may have come between a branch and its pad
  sub sp, sp, #FRAME
  stp x29, x30, [sp]
  DESCRIBE_FRAME
  mov x29, sp
  HOOK_REGISTERS stp
  mrs x9, nzcv
  mrs x10, fpsr
  stp x9, x10, [sp, #FLAGS]
  GMP_BORDER 0                      // no sooner, since a hook may change those
  OTHER_REGISTERS stp
  VECTOR_REGISTERS st1
  CURRENT_G_SLOT x28
  ldr x28, [x28]
  adrp x0, gmp_async_preempted
  add x0, x0, #:lo12:gmp_async_preempted
  bl gmp_mcall
END gmp_async_preempt

// mcall returns here.
FUNCTION gmp_async_resume, 0
  DESCRIBE_FRAME
  BTI_J
  VECTOR_REGISTERS ld1
  OTHER_REGISTERS ldp
  ldp x9, x10, [sp, #FLAGS]
  msr nzcv, x9
  msr fpsr, x10
  HOOK_REGISTERS ldp
  ldp x29, x18, [sp]
  ldr x30, [sp, #FRAME]
  add sp, sp, #FRAME + 16
  .cfi_def_cfa_offset 0
  .cfi_same_value x18
  .cfi_same_value x29
  .cfi_same_value x30
  ret x18
END gmp_async_resume
