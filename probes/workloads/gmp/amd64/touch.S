// gmp_touch(memory, size). The loop is that of the Go worker's touch_amd64.s, instruction for instruction.
  .text
  .p2align 6
  .globl gmp_touch
  .type gmp_touch, %function
gmp_touch:
  .cfi_startproc
  add %rdi, %rsi
1:
  incb (%rdi)
  add $64, %rdi
  cmp %rsi, %rdi
  jb 1b
  ret
  .cfi_endproc
  .size gmp_touch, . - gmp_touch

  .section .note.GNU-stack, "", %progbits
