// See preempt.go.
#include "textflag.h"

#define STACK_GUARD 16
#define STACK_PREEMPT -1314
#define CONTEXT_LR 424
#define CONTEXT_PC 440

TEXT ·currentG(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET

TEXT ·spoilStackGuard(SB), NOSPLIT, $0-0
	MOVD $STACK_PREEMPT, R0
	MOVD R0, STACK_GUARD(g)
	RET

TEXT ·signalSelf(SB), NOSPLIT|NOFRAME, $0-16
	MOVD process+0(FP), R0
	MOVD thread+8(FP), R1
	MOVD $23, R2  // SIGURG
	MOVD $131, R8 // tgkill
	SVC
	RET

// R2: the context. It acts if the signal came at the last of signalSelf's six instructions.
TEXT front<>(SB), NOSPLIT|NOFRAME, $0
	MOVD CONTEXT_PC(R2), R9
	MOVD $·signalSelf(SB), R10
	ADD  $20, R10
	CMP  R9, R10
	BNE  pass
	MOVD CONTEXT_LR(R2), R9
	MOVD R9, CONTEXT_PC(R2)
pass:
	MOVD ·runtimeHandler(SB), R9
	B    (R9)

TEXT ·frontHandler(SB), NOSPLIT, $0-8
	MOVD $front<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
