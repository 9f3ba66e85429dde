#include "core/lock.hpp"

#include <sched.h>

#include "core/state.hpp"

namespace gmp {

[[gnu::noinline]] void Lock::lock() {
  stack_check();
  M* m = getg()->m;
  require(m->locks >= 0, "lock: negative lock count");
  ++m->locks;
  const std::uint32_t replaced = key_.exchange(kLocked);
  if (replaced != kFree) [[unlikely]]
    lock_contended(replaced);
}

// The exchange may have erased the mark left by sleepers, so whoever erased it puts it back.
[[gnu::noinline]] void Lock::lock_contended(std::uint32_t replaced) {
  constexpr int kActiveSpins = 4;
  for (;;) {
    for (int attempt = 0; attempt <= kActiveSpins; ++attempt) {
      std::uint32_t expected = kFree;
      if (key_ == kFree && key_.compare_exchange_strong(expected, replaced)) return;
      if (attempt < kActiveSpins) {
        spin(30);
      } else {
        sched_yield();
      }
    }
    replaced = kLockedWithSleepers;
    if (key_.exchange(kLockedWithSleepers) == kFree) return;
    futex_sleep(key_, kLockedWithSleepers, kNever);
  }
}

[[gnu::noinline]] void Lock::unlock() {
  stack_check();
  G* g = getg();
  check_off(unmodelled.mutex_profile);
  const std::uint32_t replaced = key_.exchange(kFree);
  require(replaced != kFree, "unlock of a free lock");
  if (replaced == kLockedWithSleepers) [[unlikely]]
    futex_wake(key_);
  check_off(g->m->lock_profile);
  require(g->m->locks > 0, "unlock: negative lock count");
  releasem(g->m);
}

}  // namespace gmp
