#pragma once

#include "core/atomic.hpp"
#include "core/os.hpp"

namespace gmp {

struct M;

// The runtime's own lock, which blocks the thread. A goroutine that holds one is not preempted. It belongs to
// the M, so g0 may release what a goroutine took.
//
// Its design is that of Go 1.26's. Locking and unlocking each exchange one byte. The rest of the word leads
// to a stack of sleeping Ms, and lets just one waiter spin.
//
// unlock() may still read the word after another thread has taken the lock. So while the runtime runs, a
// Lock's memory may be reused only as a Lock.
class Lock {
 public:
  // An M's address leaves room for the flags below it.
  static constexpr std::uintptr_t kWaiterAlignment = 1024;

  void lock();
  void unlock();

 private:
  bool try_take(std::uintptr_t word, bool as_spinner);
  bool try_sleep(M* m, std::uintptr_t word, bool as_spinner);
  void contend(M* m);
  void wake_waiter();
  [[nodiscard]] bool is_urgent() const;

  Atomic<std::uintptr_t> word_;
};

}  // namespace gmp
