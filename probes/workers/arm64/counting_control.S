#include "switch/arm64/macros.inc"

FUNCTION gmpbench_empty_phases
  GMP_BORDER 0
  GMP_BORDER 1
  b 1f
  brk #0
1:
  GMP_BORDER 2
  BTI_C
  GMP_BORDER 3
  ret
END gmpbench_empty_phases
