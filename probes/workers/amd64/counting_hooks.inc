// Reads the counters at a border, keeping all that a hook must keep.
.macro GMP_BORDER id
  movq %rsp, %rax
  andq $-16, %rsp
  pushq %rax
  pushq %rax
  pushq %rdi
  pushq %rsi
  movl $\id, %edi
  call gmpbench_count_border
  popq %rsi
  popq %rdi
  popq %rsp
.endm
