// What every assembly file starts with.
#include "switch/layout.h"
#include GMP_SWITCH_HOOKS

// Each routine starts a cache line, so that its speed does not depend on what is linked before it.
.macro FUNCTION name, alignment=6
  .p2align \alignment
  .globl \name
  .hidden \name
  .type \name, %function
\name:
  .cfi_startproc
.endm

.macro END name
  .cfi_endproc
  .size \name, . - \name
.endm

// There is no CET note on purpose: calls that never return would break a shadow stack.
.section .note.GNU-stack, "", %progbits
.text
