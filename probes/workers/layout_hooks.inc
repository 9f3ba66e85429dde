// No probes: only padding that is never executed, which moves the switch and all code linked after it.
.macro GMP_BORDER id
.endm

.text
.p2align 5
.skip LAYOUT * 32
