// The offsets that assembly and C++ share. Each has a static_assert beside its structure.
#pragma once

#define GOBUF_SP 0
#define GOBUF_PC 8
#define GOBUF_G 16
#define GOBUF_CTXT 24
#define GOBUF_LR 32
#define GOBUF_BP 40

#define G_STACKGUARD0 16
#define G_M 48
#define G_SCHED 56

#define M_G0 0
#define M_CURG 8
#define M_VDSO_SP 16
#define M_VDSO_PC 24
