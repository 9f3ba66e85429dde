// One P's runnable goroutines: a ring of 256, and `runnext`, which goes first.
//
// Only the owner writes the tail and the slots. The owner and thieves advance the head by compare-and-swap,
// and either may empty runnext; only the owner fills it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/g.hpp"

namespace gmp {

// The goroutine to run next.
struct Next {
  G* g = nullptr;
  bool inherit_time = false;  // it continues the current time slice
};

class RunQueue {
 public:
  static constexpr std::uint32_t kSize = 256;

  // Adds `g` as runnext, whose occupant moves to the ring, or else to the ring. If that is full, returns the
  // goroutine that did not fit.
  [[nodiscard]] G* put(G* g, bool as_next);

  // Moves half of a full ring to `overflow`, and then `g`. Fails if a thief has made room.
  bool spill(G* g, GQueue& overflow);

  // Moves as much of `batch` to the ring as fits.
  void put_batch(GQueue& batch);

  [[gnu::always_inline]] Next get() {
    G* next = next_.load(kOwn);
    if (next != nullptr && next_.compare_exchange_strong(next, nullptr)) return {next, true};
    for (;;) {
      std::uint32_t head = head_.load(kAcquire);
      if (head == tail_.load(kOwn)) return {};
      G* g = slot(head);
      if (head_.compare_exchange_strong(head, head + 1)) return {g, false};
    }
  }

  // Moves half of the victim's ring, rounded up, into this empty one. Returns one of them to run, and how
  // many.
  struct Stolen {
    G* g = nullptr;
    std::uint32_t count = 0;
  };
  Stolen steal_half(RunQueue& victim);

  // For a thief: takes runnext if it is still `expected`.
  bool steal_next(G* expected) { return next_.compare_exchange_strong(expected, nullptr); }

  // Any thread may ask.
  [[nodiscard]] bool empty() const;
  [[nodiscard]] G* next() const { return next_; }

  // The ring from its head. Only for the owner.
  [[nodiscard]] std::vector<G*> ring() const;

 private:
  static constexpr auto kAcquire = std::memory_order_acquire;
  static constexpr auto kOwn = std::memory_order_relaxed;  // for the owner, reading what only it writes

  Relaxed<G*>& slot(std::uint32_t position) { return slots_[position % kSize]; }

  Atomic<std::uint32_t> head_{0};
  Atomic<std::uint32_t> tail_{0};
  std::array<Relaxed<G*>, kSize> slots_;
  Atomic<G*> next_{nullptr};
};

}  // namespace gmp
