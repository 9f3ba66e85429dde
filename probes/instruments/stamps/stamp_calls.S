// Stamps for C++ to call: the same code as in the hooks, so that the same empty span can be subtracted.
#include "probes/instruments/stamps/stamp_layout.hpp"
#include "stamp.inc"

.macro STAMP_FUNCTION name, span
  .text
  .p2align 4
  .globl \name
  .type \name, %function
\name:
  STAMP \span
  ret
  .size \name, . - \name
.endm

STAMP_FUNCTION gmpbench_stamp_none, SPAN_NONE
STAMP_FUNCTION gmpbench_stamp_schedule, SPAN_SCHEDULE
STAMP_FUNCTION gmpbench_stamp_outside, SPAN_OUTSIDE
STAMP_FUNCTION gmpbench_stamp_touch, SPAN_TOUCH
STAMP_FUNCTION gmpbench_stamp_idle, SPAN_IDLE

  .p2align 4
  .globl gmpbench_stamp_zero_check
  .type gmpbench_stamp_zero_check, %function
gmpbench_stamp_zero_check:
  STAMP SPAN_TOUCH
  .rept ZERO_CHECK_CYCLES
  ONE_CYCLE
  .endr
  STAMP SPAN_NONE
  ret
  .size gmpbench_stamp_zero_check, . - gmpbench_stamp_zero_check

.section .note.GNU-stack, "", %progbits
