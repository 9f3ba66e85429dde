// The twins of probes/instruments/clock/arm64/clock.cpp, and the two ends of the sampler's signal handler.
#include "textflag.h"

#define TEN(code) code; code; code; code; code; code; code; code; code; code
#define ONE_ADD ADD R2, R1, R1
#define TWELVE_NOPS TEN(NOOP); NOOP; NOOP

TEXT ·ticks(SB), NOSPLIT, $0-8
	ISB  $15
	MRS  CNTVCT_EL0, R0
	ISB  $15
	MOVD R0, ret+0(FP)
	RET

TEXT ·chain(SB), NOSPLIT, $0-8
	MOVD turns+0(FP), R0
	MOVD R0, R1
	MOVD RSP, R2
turn:
	TEN(TEN(ONE_ADD))
	SUBS $1, R0
	BNE  turn
	RET

TEXT ·check(SB), NOSPLIT, $0-8
	MOVD turns+0(FP), R0
	PCALIGN $64
turn:
	TEN(TWELVE_NOPS)
	SUBS $1, R0
	BNE  turn
	RET

TEXT ·delay(SB), NOSPLIT, $0-8
	MOVD turns+0(FP), R0
turn:
	SUBS $1, R0
	BNE  turn
	RET

// R1: the siginfo. R2: the context. The kernel restores every register afterwards.
TEXT handler<>(SB), NOSPLIT, $16
	MOVD 24(R1), R0
	MOVD R0, 8(RSP)
	MOVD R2, 16(RSP)
	CALL ·onTimer(SB)
	RET

TEXT restorer<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $139, R8 // rt_sigreturn
	SVC
	UNDEF

TEXT ·handlers(SB), NOSPLIT, $0-16
	MOVD $handler<>(SB), R0
	MOVD R0, handler+0(FP)
	MOVD $restorer<>(SB), R0
	MOVD R0, restorer+8(FP)
	RET
