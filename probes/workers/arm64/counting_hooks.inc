// Reads the counters at a border, keeping all that a hook must keep.
.macro GMP_BORDER id
  stp x0, x1, [sp, #-112]!
  stp x2, x3, [sp, #16]
  stp x4, x5, [sp, #32]
  stp x6, x7, [sp, #48]
  stp x8, x16, [sp, #64]
  stp x17, x18, [sp, #80]
  str x30, [sp, #96]
  mov w0, #\id
  bl gmpbench_count_border
  ldr x30, [sp, #96]
  ldp x17, x18, [sp, #80]
  ldp x8, x16, [sp, #64]
  ldp x6, x7, [sp, #48]
  ldp x4, x5, [sp, #32]
  ldp x2, x3, [sp, #16]
  ldp x0, x1, [sp], #112
.endm
