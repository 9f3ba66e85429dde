// The plain switch has nothing at its phase borders. Another hooks file may put code at:
//   0  entering mcall, morestack or the asynchronous preemption (may repeat before a 1)
//   1  the call of the callback on g0
//   2  entering gogo
//   3  gogo's jump into the goroutine
// That code may change the flags and rax, rcx, rdx, r8-r11 (x9-x15 on arm64), and use 1 KiB of stack.
// On amd64 it must align the stack itself. It may read these, given as amd64 / arm64:
//   at 1  the goroutine in rdi / x0, and the callback in rsi / x4
//   at 2  the gobuf in rdi / x0
//   at 3  the pc to resume at in rbx / x17
.macro GMP_BORDER id
.endm
