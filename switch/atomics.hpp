// The locked operations, on unsigned words of 1, 4 or 8 bytes. Each architecture names, as GoAtomics, a set
// that takes the instructions that Go's do.
#pragma once

#include "switch/intrinsic.hpp"

namespace gmp {

// All are sequentially consistent, and return the old value or whether they succeeded.
struct CompilerAtomics {
  template <typename Word>
  GMP_INTRINSIC static Word exchange(Word& word, Word value) {
    return __atomic_exchange_n(&word, value, __ATOMIC_SEQ_CST);
  }

  template <typename Word>
  GMP_INTRINSIC static bool compare_exchange(Word& word, Word& expected, Word value) {
    return __atomic_compare_exchange_n(&word, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  }

  template <typename Word>
  GMP_INTRINSIC static Word fetch_add(Word& word, Word amount) {
    return __atomic_fetch_add(&word, amount, __ATOMIC_SEQ_CST);
  }

  template <typename Word>
  GMP_INTRINSIC static void set_bits(Word& word, Word bits) {
    __atomic_fetch_or(&word, bits, __ATOMIC_SEQ_CST);
  }

  template <typename Word>
  GMP_INTRINSIC static void clear_bits(Word& word, Word bits) {
    __atomic_fetch_and(&word, static_cast<Word>(~bits), __ATOMIC_SEQ_CST);
  }
};

}  // namespace gmp
