// mcall, gogo and systemstack, with the loads and stores that Go 1.26 makes.
//
// g0's saved sp never changes while its thread runs goroutines, so each visit starts at the same place and the
// scheduler's frames are abandoned. It lies 8 bytes off alignment, for the one word pushed before a call.
#include "switch/amd64/macros.inc"

// rdi: the callback. r14: the current g, which gogo puts back there.
//   16(%rbp)  the caller's sp
//    8(%rbp)  its pc
//    0(%rbp)  its bp
FUNCTION gmp_mcall
  GMP_BORDER 0
  OPEN_FRAME
  mov %rdi, %rsi
  mov %r14, %rdi
  mov 8(%rbp), %rbx
  mov %rbx, G_SCHED+GOBUF_PC(%rdi)
  lea 16(%rbp), %rbx
  mov %rbx, G_SCHED+GOBUF_SP(%rdi)
  mov (%rbp), %rbx
  mov %rbx, G_SCHED+GOBUF_BP(%rdi)
  mov G_M(%rdi), %rbx
  mov M_G0(%rbx), %r14
  cmp %r14, %rdi
  je 1f
  mov %r14, CURRENT_G
  mov G_SCHED+GOBUF_SP(%r14), %rsp
  .cfi_undefined %rip
  xor %ebp, %ebp                    // ends frame-pointer walks here
  .cfi_def_cfa %rsp, 8
  push %rdi
  GMP_BORDER 1
  call *%rsi
1:
  and $-16, %rsp
  call gmp_bad_switch
END gmp_mcall

// rdi: the gobuf.
FUNCTION gmp_gogo
  GMP_BORDER 2
  mov %rdi, %rbx
  mov GOBUF_G(%rbx), %r14
  mov (%r14), %rcx                  // faults here, not later, if there is no g
  mov %r14, CURRENT_G
  mov GOBUF_SP(%rbx), %rsp
  .cfi_undefined %rip
  mov GOBUF_CTXT(%rbx), %rdi
  mov GOBUF_BP(%rbx), %rbp
  movq $0, GOBUF_SP(%rbx)
  movq $0, GOBUF_CTXT(%rbx)
  movq $0, GOBUF_BP(%rbx)
  mov GOBUF_PC(%rbx), %rbx
  GMP_BORDER 3
  jmp *%rbx
END gmp_gogo

// rdi: the function. rsi: its argument. The frame pointer stays linked to the goroutine's stack.
FUNCTION gmp_systemstack
  mov %rdi, %r8
  mov %rsi, %rdi
  mov CURRENT_G, %rax
  mov G_M(%rax), %rcx
  mov M_G0(%rcx), %rdx
  cmp %rdx, %rax
  je 2f
  .cfi_remember_state
  OPEN_FRAME
  cmp M_CURG(%rcx), %rax
  jne 1f
  call save_goroutine
  mov %rdx, CURRENT_G
  mov G_SCHED+GOBUF_SP(%rdx), %rsp
  push %r14                         // not g, in a build that reserves no register
  mov %rdx, %r14
  call *%r8
  pop %r14
  mov CURRENT_G, %rax
  mov G_M(%rax), %rcx
  mov M_CURG(%rcx), %rax
  mov %rax, CURRENT_G
  mov G_SCHED+GOBUF_SP(%rax), %rsp
  mov G_SCHED+GOBUF_BP(%rax), %rbp
  movq $0, G_SCHED+GOBUF_SP(%rax)
  movq $0, G_SCHED+GOBUF_BP(%rax)
  .cfi_remember_state
  pop %rbp
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_restore_state
1:
  call gmp_bad_switch
  .cfi_restore_state
2:
  jmp *%r8
END gmp_systemstack

// rax: the goroutine. Records its caller's frame there.
  .type save_goroutine, %function
save_goroutine:
  .cfi_startproc
  mov (%rsp), %r9
  mov %r9, G_SCHED+GOBUF_PC(%rax)
  lea 8(%rsp), %r9
  mov %r9, G_SCHED+GOBUF_SP(%rax)
  mov %rbp, G_SCHED+GOBUF_BP(%rax)
  ret
END save_goroutine

// rdi: the callback. r14: the current g, which is g0.
FUNCTION gmp_mstart
  OPEN_FRAME
  mov %rdi, %rsi
  mov %r14, %rdi
  and $-16, %rsp
  sub $8, %rsp
  lea 1f(%rip), %rax
  mov %rax, G_SCHED+GOBUF_PC(%rdi)
  mov %rsp, G_SCHED+GOBUF_SP(%rdi)
  mov %rbp, G_SCHED+GOBUF_BP(%rdi)
  .cfi_remember_state
  .cfi_undefined %rip
  xor %ebp, %ebp
  .cfi_def_cfa %rsp, 8
  push %rdi
  call *%rsi
  call gmp_bad_switch
  .cfi_restore_state
1:
  leave
  .cfi_def_cfa %rsp, 8
  ret
END gmp_mstart

  .section .tbss, "awT", %nobits
  .p2align 3
  .globl gmp_current_g
  .hidden gmp_current_g
  .type gmp_current_g, %object
gmp_current_g:
  .zero 8
  .size gmp_current_g, 8
