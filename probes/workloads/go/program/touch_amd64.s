// The loop is that of probes/workloads/gmp/amd64/touch.S, instruction for instruction.
#include "textflag.h"

TEXT ·touch(SB), NOSPLIT, $0-16
	MOVQ memory+0(FP), DI
	MOVQ size+8(FP), SI
	ADDQ DI, SI
line:
	INCB (DI)
	ADDQ $64, DI
	CMPQ DI, SI
	JCS  line
	RET
