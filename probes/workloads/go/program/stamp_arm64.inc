// The twin of probes/instruments/stamps/arm64/stamp.inc. gmpbench puts it into a copy of Go's asm_arm64.s.
// The macros change R9 to R13. They keep the flags, which gogo sets for the goroutine.

// Leaves the address of this thread's stamps in R10.
#define STAMPS_ADDRESS \
	MOVD g_m(g), R10; \
	MOVD m_id(R10), R10; \
	AND  $(STAMP_THREADS-1), R10; \
	MOVD $main·stamps(SB), R11; \
	ADD  R10<<STAMP_THREAD_SHIFT, R11, R10

// All the bookkeeping lies between the two barriers, so every span holds the same amount of it.
#define STAMP(span) \
	ISB  $15; \
	MRS  CNTVCT_EL0, R9; \
	STAMPS_ADDRESS; \
	LDP  STAMP_LAST(R10), (R11, R12); \
	MOVD $(span*SPAN_SIZE), R13; \
	STP  (R9, R13), STAMP_LAST(R10); \
	SUB  R11, R9; \
	ADD  R12, R10, R13; \
	LDP  (STAMP_SPANS+SPAN_SEEN)(R13), (R11, R12); \
	ADD  $1, R11; \
	MOVD R11, (STAMP_SPANS+SPAN_SEEN)(R13); \
	SUB  R9, R12; \
	TBNZ $63, R12, 5(PC); \
	LDP  (STAMP_SPANS+SPAN_TICKS)(R13), (R11, R12); \
	ADD  R9, R11; \
	ADD  $1, R12; \
	STP  (R11, R12), (STAMP_SPANS+SPAN_TICKS)(R13); \
	ISB  $15

// The span's `added` times 100 dependent cycles, fenced so that the phase's own work cannot hide in them.
#define TEN(code) code; code; code; code; code; code; code; code; code; code
#define ONE_CYCLE ADD R10, R12
#define ADD_CYCLES(span) \
	MOVD (STAMP_SPANS+span*SPAN_SIZE+SPAN_ADDED)(R10), R12; \
	SUB  $1, R12, R11; \
	TEN(TEN(ONE_CYCLE)); \
	SUB  $1, R11; \
	TBZ  $63, R11, -101(PC); \
	ISB  $15
