// gmp_touch(memory, size). The loop is that of the Go worker's touch_arm64.s, instruction for instruction.
  .text
  .p2align 6
  .globl gmp_touch
  .type gmp_touch, %function
gmp_touch:
  .cfi_startproc
  add x1, x1, x0
1:
  ldrb w2, [x0]
  add x2, x2, #1
  strb w2, [x0], #64
  cmp x0, x1
  b.lo 1b
  ret
  .cfi_endproc
  .size gmp_touch, . - gmp_touch

  .section .note.GNU-stack, "", %progbits
