// Both macros clobber rax, rcx, rdx and the flags.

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

// The span's `added` times 100 dependent cycles, fenced so that the phase's own work cannot hide in them.
.macro ADD_CYCLES span
  mov %fs:gmpbench_stamps@tpoff + STAMP_SPANS + \span * SPAN_SIZE + SPAN_ADDED, %rcx
  mov %rcx, %rax
.Lturn\@:
  .rept 100
  add %rdx, %rax
  .endr
  dec %rcx
  jg .Lturn\@
  lfence
.endm
