#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace gmp {

// Lays objects side by side at the distance at which Go's allocator would, so that they share and straddle
// cache lines as Go's do. They live as long as it does. Not thread-safe.
template <typename T, std::size_t kSlotBytes>
class SizeClass {
 public:
  T* allocate() {
    static_assert(sizeof(T) <= kSlotBytes && std::is_trivially_destructible_v<T>);
    const std::size_t slot = size_++ % (kSpanBytes / kSlotBytes);
    if (slot == 0) spans_.push_back(std::make_unique<Span>());
    return new (&spans_.back()->bytes[slot * kSlotBytes]) T();
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t kSpanBytes = 8192;
  struct alignas(64) Span {
    std::array<std::byte, kSpanBytes> bytes;
  };

  std::vector<std::unique_ptr<Span>> spans_;
  std::size_t size_ = 0;
};

}  // namespace gmp
