// Calls gmpbench_trace_border(id, argument, callback or pc, sp, bp, lr). Border 0 shows nothing that 1 does not.
.macro GMP_BORDER id
  .if \id != 0
  mov x3, sp
  stp x0, x4, [sp, #-32]!
  stp x17, x30, [sp, #16]
  .if \id == 1
  mov x2, x4
  .else
  mov x2, x17
  .endif
  mov x1, x0
  mov x0, #\id
  mov x4, x29
  mov x5, x30
  bl gmpbench_trace_border
  ldp x17, x30, [sp, #16]
  ldp x0, x4, [sp], #32
  .endif
.endm
