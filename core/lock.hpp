#pragma once

#include "core/os.hpp"

namespace gmp {

// The runtime's own lock, which blocks the thread. A goroutine that holds one is not preempted. It belongs to
// the M, so g0 may release what a goroutine took.
class Lock {
 public:
  void lock();
  void unlock();

 private:
  enum State : std::uint32_t { kFree, kLocked, kLockedWithSleepers };

  void lock_contended(std::uint32_t replaced);

  Futex key_{kFree};
};

}  // namespace gmp
