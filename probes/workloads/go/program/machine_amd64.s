// The twins of probes/instruments/clock/amd64/clock.cpp, and the two ends of the sampler's signal handler.
#include "textflag.h"

#define TEN(code) code; code; code; code; code; code; code; code; code; code
#define ADD ADDQ DX, AX
#define TWELVE_NOPS QUAD $0x9090909090909090; LONG $0x90909090

TEXT ·ticks(SB), NOSPLIT, $0-8
	LFENCE
	RDTSC
	LFENCE
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·chain(SB), NOSPLIT, $0-8
	MOVQ turns+0(FP), CX
	MOVQ CX, AX
	MOVQ SP, DX
turn:
	TEN(TEN(ADD))
	DECQ CX
	JNZ  turn
	RET

// The loop's speed depends on its alignment, and the linker aligns to 32 bytes only. So there are two, 160 bytes apart,
// and the one on a cache line's start runs.
TEXT checkLoops<>(SB), NOSPLIT|NOFRAME, $0
first:
	TEN(TWELVE_NOPS)
	DECQ CX
	JNZ  first
	RET
	TWELVE_NOPS; TWELVE_NOPS; QUAD $0x9090909090909090; WORD $0x9090
second:
	TEN(TWELVE_NOPS)
	DECQ CX
	JNZ  second
	RET

TEXT ·check(SB), NOSPLIT, $0-8
	MOVQ    turns+0(FP), CX
	LEAQ    checkLoops<>(SB), AX
	LEAQ    160(AX), DX
	TESTB   $32, AL
	CMOVQNE DX, AX
	JMP     AX

TEXT ·delay(SB), NOSPLIT, $0-8
	MOVQ turns+0(FP), CX
turn:
	DECQ CX
	JNZ  turn
	RET

// SI: the siginfo. DX: the context. The kernel restores every register afterwards.
TEXT handler<>(SB), NOSPLIT, $16
	MOVQ 24(SI), AX
	MOVQ AX, 0(SP)
	MOVQ DX, 8(SP)
	CALL ·onTimer(SB)
	RET

TEXT restorer<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ $15, AX // rt_sigreturn
	SYSCALL
	INT  $3

TEXT ·handlers(SB), NOSPLIT, $0-16
	LEAQ handler<>(SB), AX
	MOVQ AX, handler+0(FP)
	LEAQ restorer<>(SB), AX
	MOVQ AX, restorer+8(FP)
	RET
