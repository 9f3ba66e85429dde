// See tests/switch/registers.hpp.
#define CALLEE_SAVED rbx, rbp, r12, r13, r14, r15
#define GENERAL rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, CALLEE_SAVED
#define LOW 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define HIGH 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define RED_ZONE_AT 128
#define VECTORS_AT 256

.macro LOAD move, at, size, prefix, names:vararg
  .set offset, \at
  .irp name, \names
  \move registers_in+offset(%rip), %\prefix\name
  .set offset, offset + \size
  .endr
.endm

.macro STORE move, at, size, prefix, names:vararg
  .set offset, \at
  .irp name, \names
  \move %\prefix\name, registers_out+offset(%rip)
  .set offset, offset + \size
  .endr
.endm

.macro VECTORS direction
  cmpl $32, (%rsp)
  jb 1f
  je 2f
  \direction vmovdqu64, VECTORS_AT, 64, zmm, LOW, HIGH
  mov $offset, %eax
  jmp 3f
1:
  \direction movdqu, VECTORS_AT, 16, xmm, LOW
  mov $offset, %eax
  jmp 3f
2:
  \direction vmovdqu, VECTORS_AT, 32, ymm, LOW
  mov $offset, %eax
3:
.endm

.macro ENTER_FUNCTION name
  .globl \name
\name:
  .irp register, CALLEE_SAVED, rdi
  push %\register
  .endr
.endm

.macro LEAVE_FUNCTION
  .irp register, rdi, r15, r14, r13, r12, rbp, rbx
  pop %\register
  .endr
  ret
.endm

  .text
ENTER_FUNCTION call_with_registers
  LOAD mov, 0, 8, , CALLEE_SAVED
  call *%rdi
  STORE mov, 0, 8, , CALLEE_SAVED
  mov $offset, %eax
  LEAVE_FUNCTION

  .globl start_spinning, stop_spinning
start_spinning:
  lea .Lspin(%rip), %rax
  mov %rax, target(%rip)
  ret
stop_spinning:
  lea .Lstopped(%rip), %rax
  mov %rax, target(%rip)
  ret

  .section gmp_preemptible, "ax"
ENTER_FUNCTION spin_with_registers
  VECTORS LOAD
  push registers_in(%rip)
  popf
  .irp word, LOW
  mov registers_in+RED_ZONE_AT+8*\word(%rip), %rax
  mov %rax, -128+8*\word(%rsp)
  .endr
  LOAD mov, 8, 8, , GENERAL
.Lspin:
  jmp *target(%rip)                 // a loop that needs no register and no flag
.Lstopped:
  STORE mov, 8, 8, , GENERAL
  .irp word, LOW
  mov -128+8*\word(%rsp), %rax
  mov %rax, registers_out+RED_ZONE_AT+8*\word(%rip)
  .endr
  pushf
  pop registers_out(%rip)
  VECTORS STORE
  LEAVE_FUNCTION

  .data
target:
  .quad 0
  .section .note.GNU-stack, "", %progbits
