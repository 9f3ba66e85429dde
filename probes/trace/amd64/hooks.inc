// Calls gmpbench_trace_border(id, argument, callback or pc, sp, bp, lr). Border 0 shows nothing that 1 does not.
.macro GMP_BORDER id
  .if \id != 0
  mov %rsp, %rcx
  and $-16, %rsp
  push %rcx
  push %rcx
  push %rdi
  push %rsi
  .if \id == 1
  mov %rsi, %rdx
  .else
  mov %rbx, %rdx
  .endif
  mov %rdi, %rsi
  mov $\id, %edi
  mov %rbp, %r8
  xor %r9d, %r9d
  call gmpbench_trace_border
  pop %rsi
  pop %rdi
  pop %rsp
  .endif
.endm
