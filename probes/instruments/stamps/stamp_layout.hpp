// The layout of a thread's stamps, shared by C++ and the assembly hooks.
#pragma once

#define STAMP_LAST 0     // the ticks at the last stamp
#define STAMP_CURRENT 8  // the offset of the span that it began
#define STAMP_SPANS 16

#define SPAN_TICKS 0
#define SPAN_KEPT 8
#define SPAN_SEEN 16
#define SPAN_LIMIT 24
#define SPAN_ADDED 32
#define SPAN_SIZE 40

// The turns in which the known-answer hooks add 100 cycles. The empty ones lie between two that hide them.
#define ADDED_USUAL 0b10001
#define ADDED_LENGTHENED 0b11111

// To check their zero, a known-answer worker stamps this many dependent adds, so many times after each batch.
// It books them as SPAN_TOUCH, which it has no other use for.
#define ZERO_CHECK_CYCLES 20
#define ZERO_CHECKS 32

// What a stamp can begin. The first comes before a thread's first stamp, and between batches.
#define SPAN_NONE 0
#define SPAN_G_TO_G0 1
#define SPAN_SCHEDULE 2
#define SPAN_G0_TO_G 3
#define SPAN_OUTSIDE 4
#define SPAN_TOUCH 5
#define SPAN_IDLE 6
#define SPAN_EMPTY 7
#define SPAN_COUNT 8
