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

// One turn for each bit of the span's `added`, with 100 dependent cycles for a 1.
#define TEN(code) code; code; code; code; code; code; code; code; code; code
#define ONE_CYCLE ADD R10, R12
#define ADD_CYCLES(span) \
	MOVD (STAMP_SPANS+span*SPAN_SIZE+SPAN_ADDED)(R10), R12; \
	MOVD R12, R11; \
	TBNZ $0, R11, 2(PC); \
	B    101(PC); \
	TEN(TEN(ONE_CYCLE)); \
	LSR  $1, R11; \
	CBNZ R11, -103(PC); \
	ISB  $15
