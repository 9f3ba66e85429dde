// The macros clobber rax, rcx, rdx and the flags.

// All the bookkeeping lies between the read and the closing fence, so every span holds the same amount of it.
.macro STAMP span
  lfence
  rdtsc
  shl $32, %rdx
  or %rdx, %rax
  mov %rax, %rdx
  sub %fs:gmpbench_stamps@tpoff + STAMP_LAST, %rax
  mov %rdx, %fs:gmpbench_stamps@tpoff + STAMP_LAST
  mov %fs:gmpbench_stamps@tpoff + STAMP_CURRENT, %rcx
  movq $(\span * SPAN_SIZE), %fs:gmpbench_stamps@tpoff + STAMP_CURRENT
  add %fs:0, %rcx
  lea gmpbench_stamps@tpoff + STAMP_SPANS(%rcx), %rcx
  incq SPAN_SEEN(%rcx)
  cmp SPAN_LIMIT(%rcx), %rax
  ja .Linterrupted\@
  add %rax, SPAN_TICKS(%rcx)
  incq SPAN_KEPT(%rcx)
.Linterrupted\@:
  lfence
.endm

.macro ONE_CYCLE
  add %rdx, %rax
.endm

// One turn for each bit of the span's `added`, with 100 dependent cycles for a 1. A turn takes the same number of
// branches either way, so the predictors' history is as long whatever is added. The fence keeps the phase's own work
// from hiding in the cycles.
.macro ADD_CYCLES span
  mov %fs:gmpbench_stamps@tpoff + STAMP_SPANS + \span * SPAN_SIZE + SPAN_ADDED, %rcx
  mov %rcx, %rax
.Lturn\@:
  shr %rcx
  jc .Ladd\@
  jmp .Lnext\@
.Ladd\@:
  .rept 100
  ONE_CYCLE
  .endr
.Lnext\@:
  test %rcx, %rcx
  jnz .Lturn\@
  lfence
.endm
