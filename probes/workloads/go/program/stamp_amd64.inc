// The twin of probes/instruments/stamps/amd64/stamp.inc. gmpbench puts it into a copy of Go's asm_amd64.s.
// The macros change R8 to R11 and the flags.

// Leaves the address of this thread's stamps in R10. A caller of morestack need not have g in R14.
#define STAMPS_ADDRESS \
	MOVQ (TLS), R10; \
	MOVQ g_m(R10), R10; \
	MOVQ m_id(R10), R10; \
	ANDQ $(STAMP_THREADS-1), R10; \
	SHLQ $STAMP_THREAD_SHIFT, R10; \
	LEAQ main·stamps(SB), R11; \
	ADDQ R11, R10

// All the bookkeeping lies between the two fences, so every span holds the same amount of it.
#define STAMP(span) \
	LFENCE; \
	MOVQ AX, R8; \
	MOVQ DX, R9; \
	RDTSC; \
	SHLQ $32, DX; \
	ORQ  DX, AX; \
	MOVQ AX, DX; \
	STAMPS_ADDRESS; \
	SUBQ STAMP_LAST(R10), AX; \
	MOVQ DX, STAMP_LAST(R10); \
	MOVQ STAMP_CURRENT(R10), R11; \
	MOVQ $(span*SPAN_SIZE), STAMP_CURRENT(R10); \
	ADDQ R10, R11; \
	INCQ (STAMP_SPANS+SPAN_SEEN)(R11); \
	CMPQ AX, (STAMP_SPANS+SPAN_LIMIT)(R11); \
	JHI  3(PC); \
	ADDQ AX, (STAMP_SPANS+SPAN_TICKS)(R11); \
	INCQ (STAMP_SPANS+SPAN_KEPT)(R11); \
	MOVQ R8, AX; \
	MOVQ R9, DX; \
	LFENCE

// One turn for each bit of the span's `added`, with 100 dependent cycles for a 1.
#define TEN(code) code; code; code; code; code; code; code; code; code; code
#define ONE_CYCLE ADDQ R10, R8
#define ADD_CYCLES(span) \
	MOVQ (STAMP_SPANS+span*SPAN_SIZE+SPAN_ADDED)(R10), R9; \
	MOVQ R9, R8; \
	SHRQ $1, R9; \
	JCS  2(PC); \
	JMP  101(PC); \
	TEN(TEN(ONE_CYCLE)); \
	TESTQ R9, R9; \
	JNE  -104(PC); \
	LFENCE
