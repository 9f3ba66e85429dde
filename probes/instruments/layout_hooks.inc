// No probes: only padding that is never executed, which moves the switch and all code linked after it.
#include "switch/no_hooks.inc"

.text
.p2align 5
.skip LAYOUT * 32
