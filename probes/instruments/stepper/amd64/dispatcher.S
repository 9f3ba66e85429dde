// Runs in the stepped process, between two blocks: finds the next block's copy, logs it, and jumps there. It
// traps if there is no copy or the log is full. Either way it leaves registers, flags and stack as they were.
#include "probes/instruments/stepper/amd64/layout.h"

#define AT(offset) (.Lstart + (offset))(%rip)

  .section .rodata
  .globl stepper_dispatcher, stepper_dispatcher_end
  .hidden stepper_dispatcher, stepper_dispatcher_end
stepper_dispatcher:
.Lstart:
  mov %rax, AT(STEPPER_RAX)
  mov %rcx, AT(STEPPER_RCX)
  mov %rdx, AT(STEPPER_RDX)
  lahf
  seto %al
  mov %rax, AT(STEPPER_FLAGS)
  mov AT(STEPPER_TARGET), %rax
  movzwl %ax, %ecx
.Lprobe:
  lea AT(STEPPER_TABLE), %rdx
  lea (%rdx,%rcx,8), %rdx
  lea (%rdx,%rcx,8), %rdx
  cmpq $0, (%rdx)
  je .Lstop
  cmp %rax, (%rdx)
  je .Lfound
  inc %cx
  jmp .Lprobe
.Lstop:
  lea .Ltrap(%rip), %rax
  jmp .Lleave
.Lfound:
  cmpq $STEPPER_LOG_ENTRIES, AT(STEPPER_LOGGED)
  je .Lstop
  mov 8(%rdx), %rax
  lea AT(STEPPER_LOG), %rdx
  add AT(STEPPER_LOGGED), %rdx
  add AT(STEPPER_LOGGED), %rdx
  mov %cx, (%rdx)
  incq AT(STEPPER_LOGGED)
.Lleave:
  mov %rax, AT(STEPPER_NEXT)
  mov AT(STEPPER_FLAGS), %rax
  add $0x7f, %al                    // overflows if the overflow flag was set
  sahf
  mov AT(STEPPER_RAX), %rax
  mov AT(STEPPER_RCX), %rcx
  mov AT(STEPPER_RDX), %rdx
  jmp *AT(STEPPER_NEXT)
.Ltrap:
  int3
stepper_dispatcher_end:

  .section .note.GNU-stack, "", %progbits
