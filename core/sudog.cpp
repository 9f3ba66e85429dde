// Each P caches sudogs, and trades half of its cache at a time with a shared list.
#include <mutex>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

[[gnu::noinline]] void refill(SudogCache& cache) {
  const std::scoped_lock hold(sched->sudog_lock);
  while (cache.size() < SudogCache::kCapacity / 2 && sched->free_sudogs != nullptr) {
    Sudog* sudog = sched->free_sudogs;
    sched->free_sudogs = std::exchange(sudog->next, nullptr);
    cache.push(sudog);
  }
  // On g0, because the allocator may go deep enough to make another page of a small stack resident.
  if (cache.size() == 0) systemstack([&cache] { cache.push(sched->all_sudogs.allocate()); });
}

// The list is made first, so that the lock is held only to join it on.
[[gnu::noinline]] void spill(SudogCache& cache) {
  Sudog* first = cache.pop();
  Sudog* last = first;
  while (cache.size() > SudogCache::kCapacity / 2) last = last->next = cache.pop();
  const std::scoped_lock hold(sched->sudog_lock);
  last->next = std::exchange(sched->free_sudogs, first);
}

// Calls `use` with the cache of the P that the goroutine is on, and keeps it on that P meanwhile.
template <typename Use>
[[gnu::always_inline]] inline void with_cache(Use use) {
  M* m = acquirem();
  use(m->p->sudogs);
  releasem(m);
}

}  // namespace

[[gnu::noinline]] Sudog* acquire_sudog() {
  Sudog* sudog = nullptr;
  with_cache([&sudog](SudogCache& cache) {
    if (cache.size() == 0) [[unlikely]]
      refill(cache);
    sudog = cache.pop();
  });
  require(sudog->elem == nullptr, "a cached sudog has a value");
  return sudog;
}

[[gnu::noinline]] void release_sudog(Sudog* sudog) {
  require(sudog->is_detached() && getg()->param == nullptr, "a sudog was released while still in use");
  with_cache([sudog](SudogCache& cache) {
    if (cache.size() == SudogCache::kCapacity) [[unlikely]]
      spill(cache);
    cache.push(sudog);
  });
}

}  // namespace gmp
