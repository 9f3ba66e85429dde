#pragma once

#include <cstdint>

#include "core/atomic.hpp"

namespace gmp {

// sync.Mutex. Any goroutine may unlock it.
//
// Normally a woken waiter competes with newcomers, and rejoins at the front if it loses. Once one has waited
// for a millisecond the mutex is starving: unlock passes it straight to the first waiter, and newcomers
// queue.
class Mutex {
 public:
  void lock() {
    std::int32_t expected = 0;
    if (!state_.compare_exchange_strong(expected, kLocked)) lock_slow();
  }

  void unlock() {
    const std::int32_t state = state_ -= kLocked;
    if (state != 0) unlock_slow(state);
  }

 private:
  static constexpr std::int32_t kLocked = 1;
  static constexpr std::int32_t kWoken = 2;  // someone is awake and trying, so unlock need wake nobody
  static constexpr std::int32_t kStarving = 4;
  static constexpr std::int32_t kWaiter = 8;  // the remaining bits count them

  struct Contender;

  void lock_slow();
  void spin_while_worthwhile(Contender& self);
  bool take_or_queue(Contender& self);
  void accept_handoff(std::int32_t state, bool starving);
  void unlock_slow(std::int32_t state);

  Atomic<std::int32_t> state_{0};
  Atomic<std::uint32_t> semaphore_{0};
};

}  // namespace gmp
