// The macros clobber x9 to x15 and the flags.

.macro STAMPS_ADDRESS register
  mrs \register, tpidr_el0
  add \register, \register, #:tprel_hi12:gmpbench_stamps, lsl #12
  add \register, \register, #:tprel_lo12_nc:gmpbench_stamps
.endm

// All the bookkeeping lies between the read and the closing barrier, so every span holds the same amount of it.
.macro STAMP span
  isb
  mrs x9, cntvct_el0
  STAMPS_ADDRESS x10
  ldp x11, x12, [x10, #STAMP_LAST]
  mov x13, #(\span * SPAN_SIZE)
  stp x9, x13, [x10, #STAMP_LAST]
  sub x9, x9, x11
  add x10, x10, x12
  ldp x11, x12, [x10, #STAMP_SPANS + SPAN_SEEN]
  add x11, x11, #1
  str x11, [x10, #STAMP_SPANS + SPAN_SEEN]
  cmp x9, x12
  b.hi .Linterrupted\@
  ldp x11, x12, [x10, #STAMP_SPANS + SPAN_TICKS]
  add x11, x11, x9
  add x12, x12, #1
  stp x11, x12, [x10, #STAMP_SPANS + SPAN_TICKS]
.Linterrupted\@:
  isb
.endm

.macro ONE_CYCLE
  add x12, x12, x10
.endm

// One turn for each bit of the span's `added`, with 100 dependent cycles for a 1. A turn takes the same number of
// branches either way, so the predictors' history is as long whatever is added. The fence keeps the phase's own work
// from hiding in the cycles.
.macro ADD_CYCLES span
  STAMPS_ADDRESS x10
  ldr x11, [x10, #STAMP_SPANS + \span * SPAN_SIZE + SPAN_ADDED]
  mov x12, x11
.Lturn\@:
  tbnz x11, #0, .Ladd\@
  b .Lnext\@
.Ladd\@:
  .rept 100
  ONE_CYCLE
  .endr
.Lnext\@:
  lsr x11, x11, #1
  cbnz x11, .Lturn\@
  isb
.endm
