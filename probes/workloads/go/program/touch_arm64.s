// The loop is that of probes/workloads/gmp/arm64/touch.S, instruction for instruction.
#include "textflag.h"

TEXT ·touch(SB), NOSPLIT, $0-16
	MOVD memory+0(FP), R0
	MOVD size+8(FP), R1
	ADD  R0, R1
line:
	MOVBU  (R0), R2
	ADD    $1, R2
	MOVB.P R2, 64(R0)
	CMP    R1, R0
	BLO    line
	RET
