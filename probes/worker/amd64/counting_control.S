#include "probes/worker/amd64/counting_hooks.inc"

  .text
  .globl gmpbench_empty_phases
  .type gmpbench_empty_phases, @function
  .p2align 6
gmpbench_empty_phases:
  GMP_BORDER 0
  GMP_BORDER 1
  jmp 1f
  int3
1:
  GMP_BORDER 2
  ret
  .size gmpbench_empty_phases, . - gmpbench_empty_phases

  .section .note.GNU-stack, "", @progbits
