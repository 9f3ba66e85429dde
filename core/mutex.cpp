#include "core/mutex.hpp"

#include "core/scheduler.hpp"

namespace gmp {
namespace {

constexpr std::int64_t kStarvationThreshold = 1'000'000;

// Spinning can pay only while the holder is running elsewhere and this P has nothing better to do.
[[gnu::noinline]] bool can_spin(int spins) {
  constexpr int kMostSpins = 4;
  if (spins >= kMostSpins || sched->procs <= sched->idle_p_count + sched->spinning_count + 1) return false;
  return getg()->m->p->queue.empty();
}

}  // namespace

[[gnu::noinline]] void Mutex::lock_slow() {
  stack_check();
  std::int64_t waiting_since = 0;
  bool starving = false;
  bool awake = false;
  for (int spins = 0;;) {
    std::int32_t old = state_;
    if ((old & (kLocked | kStarving)) == kLocked && can_spin(spins)) {
      if (!awake && (old & kWoken) == 0 && old >= kWaiter)
        awake = state_.compare_exchange_strong(old, old | kWoken);
      spin(30);
      ++spins;
      continue;
    }

    const bool must_wait = (old & (kLocked | kStarving)) != 0;
    std::int32_t wanted = must_wait ? old + kWaiter : old | kLocked;
    if (starving && (old & kLocked) != 0) wanted |= kStarving;
    if (awake) {
      require((old & kWoken) != 0, "inconsistent mutex state");
      wanted &= ~kWoken;
    }
    if (!state_.compare_exchange_strong(old, wanted)) continue;
    if (!must_wait) return;

    const bool waited_before = waiting_since != 0;
    if (!waited_before) waiting_since = nanotime();
    semacquire(semaphore_, waited_before);
    starving = starving || nanotime() - waiting_since > kStarvationThreshold;
    if (const std::int32_t state = state_; (state & kStarving) != 0) return accept_handoff(state, starving);
    awake = true;
    spins = 0;
  }
}

// The mutex is ours, though not yet marked so. Starvation ends with the last waiter, or with one served
// quickly.
void Mutex::accept_handoff(std::int32_t state, bool starving) {
  require((state & (kLocked | kWoken)) == 0 && state >= kWaiter, "inconsistent mutex state");
  const bool ends_starvation = !starving || state / kWaiter == 1;
  state_ += kLocked - kWaiter - (ends_starvation ? kStarving : 0);
}

[[gnu::noinline]] void Mutex::unlock_slow(std::int32_t state) {
  stack_check();
  if (((state + kLocked) & kLocked) == 0) fatal("sync: unlock of unlocked mutex");
  if ((state & kStarving) != 0) return semrelease(semaphore_, true);
  while (state >= kWaiter && (state & (kLocked | kWoken | kStarving)) == 0) {
    if (state_.compare_exchange_strong(state, (state - kWaiter) | kWoken))
      return semrelease(semaphore_, false);
  }
}

}  // namespace gmp
