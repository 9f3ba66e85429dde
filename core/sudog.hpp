#pragma once

#include <array>
#include <cstdint>

#include "core/unmodelled.hpp"

namespace gmp {

struct Channel;
struct G;

// A pointer that Go 1.26 stores twice: once for the collector, which may be told to ignore it, and once to
// use.
template <typename T>
class TwinPointer {
 public:
  [[gnu::always_inline]] TwinPointer& operator=(T* pointer) {
    store_pointer(collectors_, pointer);
    own_ = pointer;
    return *this;
  }
  operator T*() const { return own_; }
  T* operator->() const { return own_; }

 private:
  T* collectors_ = nullptr;
  T* own_ = nullptr;
};

// A goroutine's place in one wait queue. A select has one for each of its cases. The layout is Go 1.26's.
struct Sudog {
  G* g = nullptr;
  Sudog* next = nullptr;          // in a semaphore's tree, the right child
  Sudog* prev = nullptr;          // there, the left child
  TwinPointer<void> elem;         // the value to send, the place to receive into, or the semaphore
  std::int64_t acquire_time = 0;  // this and the next are for profiles, and stay 0
  std::int64_t release_time = 0;
  std::uint32_t ticket = 0;  // in a semaphore's tree, the priority; once out, whether it was handed the count
  bool is_select = false;
  bool success = false;       // woken by a value, not by close
  std::uint16_t behind = 0;   // how many more wait for this semaphore, modulo its range
  Sudog* parent = nullptr;    // in a semaphore's tree
  Sudog* waitlink = nullptr;  // the next of this goroutine's sudogs, or of this semaphore's waiters
  Sudog* waittail = nullptr;
  TwinPointer<Channel> channel;

  // In no queue, list or select, and pointing to nothing that was waited for.
  [[nodiscard]] bool is_detached() const {
    return next == nullptr && prev == nullptr && waitlink == nullptr && !is_select && elem == nullptr &&
           channel == nullptr;
  }
};
static_assert(offsetof(Sudog, ticket) == 56 && offsetof(Sudog, channel) == 88 && sizeof(Sudog) == 104);

// The spare sudogs of one P.
class SudogCache {
 public:
  static constexpr std::size_t kCapacity = 128;

  [[nodiscard]] std::size_t size() const { return size_; }

  [[gnu::always_inline]] void push(Sudog* sudog) { store_pointer(slots_[size_++], sudog); }

  [[gnu::always_inline]] Sudog* pop() {
    Sudog* sudog = slots_[--size_];
    store_pointer(slots_[size_], nullptr);
    return sudog;
  }

 private:
  std::size_t size_ = 0;
  std::array<Sudog*, kCapacity> slots_{};
};

}  // namespace gmp
