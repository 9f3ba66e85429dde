#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "core/sanitizers.hpp"

namespace gmp {

// ThreadSanitizer does not see into inline assembly.
using Atomics = std::conditional_t<sanitizers::kThread, CompilerAtomics, GoAtomics>;

// The part of std::atomic that the runtime uses, with Go's instructions. A store is an exchange on amd64.
template <typename T>
class Atomic {
 public:
  constexpr Atomic() = default;
  explicit Atomic(T value) : word_(word_of(value)) {}
  Atomic(const Atomic&) = delete;
  Atomic& operator=(const Atomic&) = delete;

  [[nodiscard]] GMP_INTRINSIC T load(std::memory_order order = std::memory_order_seq_cst) const {
    return std::bit_cast<T>(__atomic_load_n(&word_, static_cast<int>(order)));
  }
  GMP_INTRINSIC void store(T value, std::memory_order order = std::memory_order_seq_cst) {
    __atomic_store_n(&word_, word_of(value), static_cast<int>(order));
  }
  GMP_INTRINSIC operator T() const { return load(); }
  GMP_INTRINSIC Atomic& operator=(T value) {
    store(value);
    return *this;
  }

  GMP_INTRINSIC T exchange(T value) { return std::bit_cast<T>(Atomics::exchange(word_, word_of(value))); }

  GMP_INTRINSIC bool compare_exchange_strong(T& expected, T value) {
    Word seen = word_of(expected);
    if (Atomics::compare_exchange(word_, seen, word_of(value))) return true;
    expected = std::bit_cast<T>(seen);
    return false;
  }

  // These return the new value.
  GMP_INTRINSIC T operator+=(T amount) {
    return static_cast<T>(Atomics::fetch_add(word_, word_of(amount)) + word_of(amount));
  }
  GMP_INTRINSIC T operator-=(T amount) { return *this += -amount; }
  GMP_INTRINSIC T operator++() { return *this += 1; }
  GMP_INTRINSIC T operator--() { return *this -= 1; }

  GMP_INTRINSIC void set_bits(T bits) { Atomics::set_bits(word_, word_of(bits)); }
  GMP_INTRINSIC void clear_bits(T bits) { Atomics::clear_bits(word_, word_of(bits)); }

  // The lowest byte of a wider word, which may be changed alone.
  GMP_INTRINSIC std::uint8_t& low_byte() {
    static_assert(std::endian::native == std::endian::little);
    return reinterpret_cast<std::uint8_t&>(word_);
  }

 private:
  static constexpr std::size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  using Word = std::conditional_t<kSize == 1, std::uint8_t,
                                  std::conditional_t<kSize == 4, std::uint32_t, std::uint64_t>>;

  GMP_INTRINSIC static Word word_of(T value) { return std::bit_cast<Word>(value); }

  Word word_ = 0;
};

}  // namespace gmp
