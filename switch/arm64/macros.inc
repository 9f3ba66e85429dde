#include "switch/asm.inc"

// Landing pads, spelled as hints so that any assembler and CPU accept them.
#define BTI_C hint #34
#define BTI_J hint #36
#define BTI_JC hint #38

// Leaves the address of the thread's current g in `register`.
.macro CURRENT_G_SLOT register
  mrs \register, tpidr_el0
  add \register, \register, #:tprel_hi12:gmp_current_g, lsl #12
  add \register, \register, #:tprel_lo12_nc:gmp_current_g
.endm

.macro OPEN_FRAME
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
.endm

.macro CLOSE_FRAME
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
.endm

// An instruction that moves gobuf.lr: labelled so that it can be counted, and left out of the variant that
// shows what it costs.
.macro LR_MOVE number, instruction:vararg
#ifndef GMP_WITHOUT_LR
  .globl gmp_lr_move_\number
  .hidden gmp_lr_move_\number
gmp_lr_move_\number:
  \instruction
#endif
.endm

// Tells the linker that this code is fit for BTI and PAC. The return addresses it keeps are unsigned.
.pushsection .note.gnu.property, "a"
  .p2align 3
  .word 4, 16, 5                    // name size, data size, NT_GNU_PROPERTY_TYPE_0
  .asciz "GNU"
  .word 0xc0000000, 4, 3, 0         // GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI and PAC
.popsection
