#include "switch/asm.inc"

// mcall and gogo have no landing pad here, so nothing stands between borders 2 and 3.
FUNCTION gmpbench_empty_phases
  GMP_BORDER 0
  GMP_BORDER 1
  jmp 1f
  int3
1:
  GMP_BORDER 2
  GMP_BORDER 3
  ret
END gmpbench_empty_phases
