// Takes a sample's words from a program's memory. The same code runs in the kernel, at the instant of a
// sample, and in gmpbench. Whoever includes it has defined:
//
//   int capture_read(void* source, void* into, unsigned size, capture_word address);  // 0 and zeros on
//   failure const struct capture_mark* capture_mark_at(void* source, const struct capture_layout*,
//   capture_word pc);
#pragma once

#include "probes/profile/watch/capture.h"

#define CAPTURE_STEP static inline __attribute__((always_inline))

CAPTURE_STEP capture_word capture_word_at(void* source, capture_word address) {
  capture_word word = 0;
  capture_read(source, &word, sizeof word, address);
  return word;
}

CAPTURE_STEP int capture_is_goroutine(void* source, const struct capture_layout* layout, capture_word g) {
  return g != 0 && capture_word_at(source, g + layout->self) == g;
}

CAPTURE_STEP void capture_walk(void* source, const struct capture_layout* layout, struct capture* out,
                               struct capture_chain* chain, capture_word fp) {
  __builtin_memset(chain, 0, sizeof *chain);
  chain->first = out->used;
  for (int depth = 0; depth < CAPTURE_DEPTH; ++depth) {
    capture_word link[2];  // the caller's frame, and the return address
    if (!capture_read(source, link, sizeof link, fp)) break;
    out->returns[out->used++ & (CAPTURE_RETURNS - 1)] = link[1];
    const struct capture_mark* mark = capture_mark_at(source, layout, link[1] - layout->shift);
    if (mark) {
      capture_word* found = &chain->found[mark->kind & (MARK_KINDS - 1)];
      const capture_word frame = mark->kind == MARK_END_AND_STOPPED ? fp : link[0];
      if (*found == 0) capture_read(source, found, sizeof *found, frame + mark->slot);
      if (mark->kind <= MARK_END_AND_STOPPED) break;
    }
    fp = link[0];
  }
  chain->count = out->used - chain->first;
}

// Returns the frame pointer that it saved when it last stopped or left its stack, and 0 if there is none.
CAPTURE_STEP capture_word capture_describe(void* source, const struct capture_layout* layout,
                                           struct capture_goroutine* saved, capture_word g) {
  saved->address = capture_is_goroutine(source, layout, g) ? g : 0;
  if (saved->address == 0) return 0;
  const capture_word sp = capture_word_at(source, g + layout->saved_sp);
  const capture_word fp = capture_word_at(source, g + layout->saved_fp);
  saved->status = (unsigned)capture_word_at(source, g + layout->status);
  saved->pc = capture_word_at(source, g + layout->saved_pc);
  saved->creator = capture_word_at(source, g + layout->creator);
  saved->start = capture_word_at(source, g + layout->start);
  saved->caller = capture_word_at(source, layout->has_link_register ? g + layout->saved_link : sp);
  return fp;
}

// `out` has the registers. `m` is the thread's record, or 0.
CAPTURE_STEP void capture_thread(void* source, const struct capture_layout* layout, struct capture* out,
                                 capture_word m) {
  out->used = 0;
  capture_read(source, out->top, sizeof out->top, out->sp);
  capture_walk(source, layout, out, &out->thread, out->fp);
  out->current = capture_word_at(source, m + layout->current);
  out->own.address = out->woken.address = 0;
  if (!layout->knows_goroutines) return;

  capture_word g = out->thread.found[MARK_END_AND_STOPPED];
  if (g == 0) g = out->thread.found[MARK_STOPPED];
  if (!capture_is_goroutine(source, layout, g)) g = out->current;
  capture_walk(source, layout, out, &out->own.chain, capture_describe(source, layout, &out->own, g));
  capture_walk(source, layout, out, &out->woken.chain,
               capture_describe(source, layout, &out->woken, out->thread.found[MARK_WOKEN]));
}
