#pragma once

#include <atomic>

#include "switch/intrinsic.hpp"

namespace gmp {

// A field that Go reads and writes plainly although another thread may be looking. C++ allows that only of an
// atomic; a relaxed one compiles to the same plain loads and stores.
template <typename T>
class Relaxed {
 public:
  constexpr Relaxed() = default;
  Relaxed(const Relaxed& other) : value_(static_cast<T>(other)) {}
  Relaxed& operator=(const Relaxed& other) { return *this = static_cast<T>(other); }

  GMP_INTRINSIC operator T() const { return value_.load(std::memory_order_relaxed); }

  // A load that later loads cannot overtake.
  [[nodiscard]] GMP_INTRINSIC T acquire() const { return value_.load(std::memory_order_acquire); }

  GMP_INTRINSIC Relaxed& operator=(T value) {
    value_.store(value, std::memory_order_relaxed);
    return *this;
  }

  // A load and a store, so only one thread at a time may use it.
  GMP_INTRINSIC Relaxed& operator+=(T amount) { return *this = *this + amount; }

 private:
  std::atomic<T> value_{};
};

}  // namespace gmp
