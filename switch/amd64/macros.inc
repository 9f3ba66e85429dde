#include "switch/asm.inc"

#define CURRENT_G %fs:gmp_current_g@tpoff

.macro OPEN_FRAME
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
.endm
