.macro GMP_BORDER id
  .irp register, rax, rcx, rdx, r8, r9, r10, r11
  mov $-1, %\register
  .endr
  mov %rax, -8(%rsp)
  mov %rax, -1024(%rsp)
  add %rax, %rcx
.endm
