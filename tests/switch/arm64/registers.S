// See tests/switch/registers.hpp. The loop needs x17, and x18 is reserved.
#define CALLEE_SAVED x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, d8, d9, d10, d11, d12, d13, d14, d15
#define GENERAL x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15, x16, \
  x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30
#define VECTORS q0, q1, q2, q3, q4, q5, q6, q7, q8, q9, q10, q11, q12, q13, q14, q15, q16, \
  q17, q18, q19, q20, q21, q22, q23, q24, q25, q26, q27, q28, q29, q30, q31
#define FRAME 160

// Moves the registers from or to x17 onwards.
.macro EACH move, size, registers:vararg
  .irp register, \registers
  \move \register, [x17], #\size
  .endr
.endm

.macro POINT_AT symbol
  adrp x17, \symbol
  add x17, x17, #:lo12:\symbol
.endm

.macro FUNCTION name
  .p2align 2
  .globl \name
\name:
  hint #34
.endm

.macro OPEN_FRAME
  sub sp, sp, #FRAME
  mov x17, sp
  EACH str, 8, CALLEE_SAVED, x30
.endm

.macro RETURN_BYTES_STORED
  mov x0, x17
  POINT_AT registers_out
  sub x0, x0, x17
  mov x17, sp
  EACH ldr, 8, CALLEE_SAVED, x30
  add sp, sp, #FRAME
  ret
.endm

  .text
FUNCTION call_with_registers
  OPEN_FRAME
  POINT_AT registers_in
  EACH ldr, 8, CALLEE_SAVED
  blr x0
  POINT_AT registers_out
  EACH str, 8, CALLEE_SAVED
  RETURN_BYTES_STORED

// x0: a value to keep in LR alone through a failed stack check. Returns what LR then holds.
FUNCTION lr_after_morestack
  str x30, [sp, #-16]!
  mov x15, x0
  bl gmp_stack_check_failed
  mov x0, x30
  ldr x30, [sp], #16
  ret

FUNCTION branch_to_no_landing_pad
  adr x1, 1f
  br x1
1:
  ret

FUNCTION start_spinning
  POINT_AT stopped
  str xzr, [x17]
  ret

FUNCTION stop_spinning
  POINT_AT stopped
  str x17, [x17]
  ret

  .section gmp_preemptible, "ax"
FUNCTION spin_with_registers
  OPEN_FRAME
  POINT_AT registers_in
  EACH ldr, 8, x0, x1
  msr nzcv, x0
  msr fpsr, x1
  EACH ldr, 8, GENERAL
  EACH ldr, 16, VECTORS
1:
  POINT_AT stopped
  ldr x17, [x17]
  cbz x17, 1b
  POINT_AT registers_out+16
  EACH str, 8, GENERAL
  EACH str, 16, VECTORS
  mov x2, x17
  mrs x0, nzcv
  mrs x1, fpsr
  POINT_AT registers_out
  EACH str, 8, x0, x1
  mov x17, x2
  RETURN_BYTES_STORED

  .data
  .p2align 3
stopped:
  .quad 0
  .section .note.GNU-stack, "", %progbits
