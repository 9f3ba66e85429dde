.macro GMP_BORDER id
  .irp register, x9, x10, x11, x12, x13, x14, x15
  mov \register, #-1
  .endr
  stur x9, [sp, #-8]
  adds x9, x9, x10
.endm
