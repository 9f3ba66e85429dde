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

// Go's mutex is in a package of its own, and reaches the runtime through calls such as these.
[[gnu::noinline]] std::int64_t read_clock() { return nanotime1(); }

[[gnu::noinline]] void sleep_on(Semaphore& semaphore, bool first_in_line) {
  stack_check();
  semacquire(semaphore, first_in_line);
}

[[gnu::noinline]] void wake_from(Semaphore& semaphore, bool handoff) {
  stack_check();
  semrelease(semaphore, handoff);
}

}  // namespace

// What one call of lock() knows.
struct Mutex::Contender {
  std::int32_t seen = 0;  // the state, when it last looked
  int spins = 0;
  bool owns_woken = false;  // kWoken stands for this goroutine, which must clear it
  bool starving = false;
};

// A spinner claims kWoken, so that the holder does not wake a sleeper to compete with it.
[[gnu::always_inline]] inline void Mutex::spin_while_worthwhile(Contender& self) {
  for (; (self.seen & (kLocked | kStarving)) == kLocked && can_spin(self.spins); self.seen = state_) {
    if (!self.owns_woken && self.seen >= kWaiter && (self.seen & kWoken) == 0)
      self.owns_woken = state_.compare_exchange_strong(self.seen, self.seen | kWoken);
    spin(30);
    ++self.spins;
  }
}

// Returns true with the mutex taken, or false with the goroutine counted among its waiters.
[[gnu::always_inline]] inline bool Mutex::take_or_queue(Contender& self) {
  for (;;) {
    spin_while_worthwhile(self);
    require(!self.owns_woken || (self.seen & kWoken) != 0, "inconsistent mutex state");
    const bool available = (self.seen & (kLocked | kStarving)) == 0;
    const std::int32_t added = available ? kLocked : kWaiter;
    const std::int32_t removed = self.owns_woken ? kWoken : 0;
    const std::int32_t raised = self.starving && (self.seen & kLocked) != 0 ? kStarving : 0;
    if (state_.compare_exchange_strong(self.seen, (self.seen + added - removed) | raised)) return available;
  }
}

[[gnu::noinline]] void Mutex::lock_slow() {
  stack_check();
  Contender self{.seen = state_};
  if (take_or_queue(self)) return;

  const std::int64_t starves_at = read_clock() + kStarvationThreshold;
  for (bool waited_before = false;; waited_before = true) {
    sleep_on(semaphore_, waited_before);
    const bool starving = self.starving || read_clock() > starves_at;
    self = {.seen = state_, .owns_woken = true, .starving = starving};
    if ((self.seen & kStarving) != 0) return accept_handoff(self.seen, starving);
    if (take_or_queue(self)) return;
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
  if ((state & kStarving) != 0) return wake_from(semaphore_, true);
  while (state >= kWaiter && (state & (kLocked | kWoken | kStarving)) == 0) {
    if (state_.compare_exchange_strong(state, (state - kWaiter) | kWoken))
      return wake_from(semaphore_, false);
  }
}

}  // namespace gmp
