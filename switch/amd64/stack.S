// The two ends of a goroutine's stack: goexit at its top, and morestack when it reaches its limit.
#include "switch/amd64/macros.inc"

// rdi: the gobuf. rsi: the closure. The return address goes on the new stack.
FUNCTION gmp_gostartcall
  mov GOBUF_SP(%rdi), %rax
  sub $8, %rax
  lea .Lreturned(%rip), %rcx
  mov %rcx, (%rax)
  mov %rax, GOBUF_SP(%rdi)
  mov (%rsi), %rax
  mov %rax, GOBUF_PC(%rdi)
  mov %rsi, GOBUF_CTXT(%rdi)
  ret
END gmp_gostartcall

// The outermost frame of every goroutine.
FUNCTION gmp_goexit
  .cfi_undefined %rip
  nop                               // unwinders look up the byte before a return address
.Lreturned:
  call gmp_goexit1
  ud2
END gmp_goexit

// The slow half of a prologue. Like Go's, it spills the function's registers around morestack, so that a check
// that passes costs none.
FUNCTION gmp_stack_check_failed
  push %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %rbp, 0
  mov %rsp, %rbp
  .irp register, rax, rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
  push %\register
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %\register, 0
  .endr
  call gmp_morestack
  .irp register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rbx, rax, rbp
  pop %\register
  .cfi_adjust_cfa_offset -8
  .cfi_restore %\register
  .endr
  ret
END gmp_stack_check_failed

// Saves the goroutine as mcall does, and its context register too, then calls newstack on g0.
FUNCTION gmp_morestack
  GMP_BORDER 0
  mov %rdi, %rsi
  mov CURRENT_G, %rdi
  mov G_M(%rdi), %rbx
  mov (%rsp), %rax
  mov %rax, G_SCHED+GOBUF_PC(%rdi)
  lea 8(%rsp), %rax
  mov %rax, G_SCHED+GOBUF_SP(%rdi)
  mov %rbp, G_SCHED+GOBUF_BP(%rdi)
  mov %rsi, G_SCHED+GOBUF_CTXT(%rdi)
  mov M_G0(%rbx), %rbx
  cmp %rbx, %rdi
  je 1f
  mov %rbx, %r14
  mov %r14, CURRENT_G
  mov G_SCHED+GOBUF_SP(%rbx), %rsp
  .cfi_undefined %rip
  xor %ebp, %ebp
  push %rdi
  lea gmp_newstack(%rip), %rsi
  GMP_BORDER 1
  call *%rsi
1:
  and $-16, %rsp
  call gmp_bad_switch
END gmp_morestack
