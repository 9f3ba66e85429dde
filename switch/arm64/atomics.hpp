// Go tests a flag in place before each locked operation, and then uses one LSE instruction or else a loop of
// exclusives. C++ compilers offer only one of the two, or that test behind a call.
#pragma once

#include <sys/auxv.h>

#include "switch/atomics.hpp"

// The instruction, with the constraints that follow, for a Word of any size. %0 and %1 are registers, %2 is
// memory.
#define GMP_LSE(instruction, ...)                                                                  \
  if constexpr (sizeof(Word) == 1) {                                                               \
    asm volatile(".arch_extension lse\n" instruction "b %w0, %w1, %2" : __VA_ARGS__ : : "memory"); \
  } else if constexpr (sizeof(Word) == 4) {                                                        \
    asm volatile(".arch_extension lse\n" instruction " %w0, %w1, %2" : __VA_ARGS__ : : "memory");  \
  } else {                                                                                         \
    static_assert(sizeof(Word) == 8);                                                              \
    asm volatile(".arch_extension lse\n" instruction " %x0, %x1, %2" : __VA_ARGS__ : : "memory");  \
  }

namespace gmp {

// False until it is initialised, which is safe: the two kinds of instruction work together.
inline const bool has_lse = (getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0;

struct GoAtomics {
  template <typename Word>
  GMP_INTRINSIC static Word exchange(Word& word, Word value) {
    if (__builtin_expect(!has_lse, false)) return CompilerAtomics::exchange(word, value);
    Word old;
    GMP_LSE("swpal", "+r"(value), "=r"(old), "+Q"(word))
    return old;
  }

  template <typename Word>
  GMP_INTRINSIC static bool compare_exchange(Word& word, Word& expected, Word value) {
    if (__builtin_expect(!has_lse, false)) return CompilerAtomics::compare_exchange(word, expected, value);
    const Word wanted = expected;
    GMP_LSE("casal", "+r"(expected), "+r"(value), "+Q"(word))
    return expected == wanted;
  }

  template <typename Word>
  GMP_INTRINSIC static Word fetch_add(Word& word, Word amount) {
    if (__builtin_expect(!has_lse, false)) return CompilerAtomics::fetch_add(word, amount);
    Word old;
    GMP_LSE("ldaddal", "+r"(amount), "=r"(old), "+Q"(word))
    return old;
  }

  template <typename Word>
  GMP_INTRINSIC static void set_bits(Word& word, Word bits) {
    if (__builtin_expect(!has_lse, false)) return CompilerAtomics::set_bits(word, bits);
    Word old;
    GMP_LSE("ldsetal", "+r"(bits), "=r"(old), "+Q"(word))
  }

  template <typename Word>
  GMP_INTRINSIC static void clear_bits(Word& word, Word bits) {
    if (__builtin_expect(!has_lse, false)) return CompilerAtomics::clear_bits(word, bits);
    Word old;
    GMP_LSE("ldclral", "+r"(bits), "=r"(old), "+Q"(word))
  }
};

}  // namespace gmp

#undef GMP_LSE
