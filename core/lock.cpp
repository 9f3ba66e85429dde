#include "core/lock.hpp"

#include <sched.h>

#include "core/state.hpp"

namespace gmp {
namespace {

// In the low byte.
constexpr std::uint8_t kHeld = 1;
constexpr std::uint8_t kMayHaveSleepers = 2;  // an exchange can erase it; whoever did so puts it back
// Above it.
constexpr std::uintptr_t kHasSpinner = 0x100;
constexpr std::uintptr_t kBeingWoken = 0x200;  // its holder alone may take Ms off the stack
constexpr std::uintptr_t kFlags = Lock::kWaiterAlignment - 1;

constexpr int kActiveSpins = 4;
constexpr std::uint32_t kOldestFirstPeriod = 16;

M* newest_sleeper(std::uintptr_t word) { return reinterpret_cast<M*>(word & ~kFlags); }

std::uintptr_t word_of(const M* newest, std::uintptr_t flags) {
  return reinterpret_cast<std::uintptr_t>(newest) | (flags & kFlags);
}

// Takes the bottom M off the stack, unless that is also its top.
M* unlink_oldest(M* newest) {
  if (newest->older_sleeper == nullptr) return nullptr;
  M** link = &newest->older_sleeper;
  while ((*link)->older_sleeper != nullptr) link = &(*link)->older_sleeper;
  return std::exchange(*link, nullptr);
}

}  // namespace

[[gnu::noinline]] void Lock::lock() {
  stack_check();
  M* m = getg()->m;
  require(m->locks >= 0, "lock: negative lock count");
  ++m->locks;
  const std::uint8_t before = Atomics::exchange(word_.low_byte(), kHeld);
  if ((before & kHeld) != 0) [[unlikely]]
    return contend(m);
  if ((before & kMayHaveSleepers) != 0) [[unlikely]]
    Atomics::set_bits(word_.low_byte(), kMayHaveSleepers);
}

[[gnu::noinline]] void Lock::unlock() {
  stack_check();
  check_off(unmodelled.mutex_profile);
  const std::uint8_t before = Atomics::exchange(word_.low_byte(), std::uint8_t{0});
  require((before & kHeld) != 0, "unlock of a free lock");
  if ((before & kMayHaveSleepers) != 0) [[unlikely]]
    wake_waiter();
  M* m = getg()->m;
  if (m->locks == 1) check_off(m->lock_profile);
  require(m->locks > 0, "unlock: negative lock count");
  releasem(m);
}

// Whoever waits for the scheduler's lock keeps a P from working, so all its waiters spin, and are woken
// promptly.
bool Lock::is_urgent() const { return this == &sched->lock; }

bool Lock::try_take(std::uintptr_t word, bool as_spinner) {
  constexpr std::uint8_t kTaken = kHeld | kMayHaveSleepers;
  if (!as_spinner) return (Atomics::exchange(word_.low_byte(), kTaken) & kHeld) == 0;
  const std::uintptr_t others = word & ~(kHasSpinner | kMayHaveSleepers);
  return word_.compare_exchange_strong(word, others | (newest_sleeper(word) != nullptr ? kTaken : kHeld));
}

// Fails if the word has changed.
bool Lock::try_sleep(M* m, std::uintptr_t word, bool as_spinner) {
  m->older_sleeper = newest_sleeper(word);
  const std::uintptr_t flags = (as_spinner ? word & ~kHasSpinner : word) | kMayHaveSleepers;
  if (!word_.compare_exchange_strong(word, word_of(m, flags))) return false;
  m->lock_wake.sleep();
  m->lock_wake.clear();
  return true;
}

[[gnu::noinline]] void Lock::contend(M* m) {
  bool spinner = false;
  bool waited_longest = false;
  for (int spins = 0;;) {
    std::uintptr_t word = word_;
    if ((word & kHeld) == 0) {
      if (try_take(word, spinner)) return;
    } else if ((word & kHasSpinner) == 0) {
      spinner = word_.compare_exchange_strong(word, word | kHasSpinner);
    } else if (spins <= kActiveSpins && (spinner || waited_longest || is_urgent())) {
      if (spins++ < kActiveSpins) {
        spin(30);
      } else {
        sched_yield();
      }
    } else if (try_sleep(m, word, spinner)) {
      spinner = false;
      waited_longest = m->older_sleeper == nullptr;
      spins = 0;
    }
  }
}

// A spinner will take the lock, so then nobody need be woken. Now and then the oldest sleeper is woken even
// so, or it could starve.
[[gnu::noinline]] void Lock::wake_waiter() {
  const bool oldest_first = cheaprand_below(kOldestFirstPeriod) == 0;
  const auto needed = [&](std::uintptr_t word) {
    return oldest_first || is_urgent() || (word & kHasSpinner) == 0;
  };

  std::uintptr_t word = word_;
  if (!needed(word)) return;
  do {
    if (newest_sleeper(word) == nullptr || (word & kBeingWoken) != 0) return;
  } while (!word_.compare_exchange_strong(word, word | kBeingWoken));
  word |= kBeingWoken;

  M* const oldest = oldest_first ? unlink_oldest(newest_sleeper(word)) : nullptr;
  M* woken = nullptr;
  const M* top = nullptr;
  do {
    const bool pop = oldest == nullptr && needed(word);
    woken = pop ? newest_sleeper(word) : oldest;
    top = pop ? woken->older_sleeper : newest_sleeper(word);
  } while (!word_.compare_exchange_strong(word, word_of(top, word & ~kBeingWoken)));
  if (woken != nullptr) woken->lock_wake.wake();
}

}  // namespace gmp
