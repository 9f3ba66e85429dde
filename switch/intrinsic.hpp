#pragma once

// Marks a function that stands for something that Go's compiler writes in place: a stack check, a write
// barrier's test, a locked operation. Its cost then counts as its caller's own, as in a profile of Go.
#define GMP_INTRINSIC [[gnu::always_inline, gnu::artificial]] inline
