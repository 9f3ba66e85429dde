// FENCES fences at each phase border, and no read of the clock.
.macro GMP_BORDER id
  .rept FENCES
  FENCE
  .endr
.endm
