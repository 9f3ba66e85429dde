// See preempt.go.
#include "textflag.h"

#define STACK_GUARD 16
#define STACK_PREEMPT -1314
#define CONTEXT_SP 160
#define CONTEXT_PC 168

TEXT ·currentG(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·spoilStackGuard(SB), NOSPLIT, $0-0
	MOVQ (TLS), AX
	MOVQ $STACK_PREEMPT, STACK_GUARD(AX)
	RET

TEXT ·signalSelf(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ process+0(FP), DI
	MOVQ thread+8(FP), SI
	MOVQ $23, DX  // SIGURG
	MOVQ $234, AX // tgkill
	SYSCALL
	RET

// DX: the context. It acts if the signal came in signalSelf, which fits in 32 bytes, right after the system call.
TEXT front<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ CONTEXT_PC(DX), AX
	LEAQ ·signalSelf(SB), CX
	SUBQ CX, AX
	CMPQ AX, $32
	JAE  pass
	CMPW -2(CX)(AX*1), $0x050f // SYSCALL
	JNE  pass
	MOVQ CONTEXT_SP(DX), CX
	MOVQ (CX), AX
	MOVQ AX, CONTEXT_PC(DX)
	ADDQ $8, CONTEXT_SP(DX)
pass:
	MOVQ ·runtimeHandler(SB), AX
	JMP  AX

TEXT ·frontHandler(SB), NOSPLIT, $0-8
	LEAQ front<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
