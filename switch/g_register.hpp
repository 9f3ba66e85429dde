// Keeps the running goroutine in the register that Go keeps it in. The build includes this ahead of every
// file that uses the runtime, because a register must be reserved before any function is compiled.
#pragma once

namespace gmp {

struct G;

#ifdef __clang__
// Clang cannot reserve r14, so its builds always read the thread's copy.
constexpr bool kGInRegister = false;
inline G* g_register;
#else
constexpr bool kGInRegister = true;
register G* g_register asm(GMP_G_REGISTER);
#endif

}  // namespace gmp
