// The hooks that put a stamp at each phase border. STAMP, from the architecture's stamp.inc, ends one span
// and begins another.
#include "probes/instruments/stamps/stamp_layout.hpp"
#include "stamp.inc"

.macro BEGIN_PHASE span
  STAMP \span
#ifdef STAMP_KNOWN_ANSWER
  ADD_CYCLES \span
#endif
.endm

.macro GMP_BORDER id
  .if \id == 0
    BEGIN_PHASE SPAN_G_TO_G0
  .elseif \id == 1
    BEGIN_PHASE SPAN_SCHEDULE
  .elseif \id == 2
    // The cost of a stamp is measured in every switch, so it drifts with the figures that it is taken from.
    STAMP SPAN_EMPTY
    BEGIN_PHASE SPAN_G0_TO_G
  .else
    BEGIN_PHASE SPAN_OUTSIDE
  .endif
.endm
