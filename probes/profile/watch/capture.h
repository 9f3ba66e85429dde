// The raw words of one sample, and where in the runtime's records they are found. This is C, because the
// kernel's side of the sampler shares it.
#pragma once

typedef unsigned long long capture_word;

enum {
  CAPTURE_DEPTH = 512,     // frames of one stack
  CAPTURE_RETURNS = 2048,  // a power of two that holds three of those
  CAPTURE_TOP_WORDS = 16,
  CAPTURE_NAMESPACES = 8,
};

// As Mark::Kind.
enum { MARK_END = 1, MARK_END_AND_STOPPED, MARK_STOPPED, MARK_WOKEN, MARK_INTERRUPTED, MARK_KINDS = 8 };

struct capture_mark {
  unsigned kind, slot;
};

struct capture_layout {
  capture_word shift;  // of the program, from the addresses that it was linked for
  unsigned target, binary;
  unsigned knows_goroutines, has_link_register;
  unsigned thread, status, creator, start, saved_sp, saved_pc, saved_fp, saved_link, self;
  unsigned thread_id, current, padding;
};

// The return addresses along a chain of frame pointers.
struct capture_chain {
  unsigned first, count;           // in `returns`
  capture_word found[MARK_KINDS];  // the word at the slot of the innermost mark of each kind
};

struct capture_goroutine {
  capture_word address;  // 0 if there is none
  capture_word pc, caller, creator, start;
  capture_word status;
  struct capture_chain chain;
};

struct capture {
  unsigned target, in_kernel;
  capture_word pc, sp, fp, link;
  capture_word top[CAPTURE_TOP_WORDS];  // of the stack
  capture_word current;                 // the thread's goroutine
  struct capture_chain thread;
  struct capture_goroutine own, woken;  // the first is the one that stopped, or else the thread's
  capture_word used;
  capture_word returns[CAPTURE_RETURNS];
};

// The keys of the kernel's tables.
struct capture_key {
  capture_word owner, number;
};
