// Each P caches sudogs, and trades half of its cache at a time with a shared list.
#include <mutex>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

void refill(P* p) {
  const std::scoped_lock hold(sched->sudog_lock);
  while (p->cached_sudogs < p->sudog_cache.size() / 2 && sched->free_sudogs != nullptr) {
    Sudog* sudog = sched->free_sudogs;
    sched->free_sudogs = std::exchange(sudog->next, nullptr);
    p->sudog_cache[p->cached_sudogs++] = sudog;
  }
  if (p->cached_sudogs == 0) {
    // On g0, because the allocator may go deep enough to make another page of a small stack resident.
    systemstack([p] { p->sudog_cache[p->cached_sudogs++] = &sched->all_sudogs.emplace_back(); });
  }
}

void spill(P* p) {
  const std::scoped_lock hold(sched->sudog_lock);
  while (p->cached_sudogs > p->sudog_cache.size() / 2) {
    Sudog* sudog = std::exchange(p->sudog_cache[--p->cached_sudogs], nullptr);
    sudog->next = std::exchange(sched->free_sudogs, sudog);
  }
}

}  // namespace

[[gnu::noinline]] Sudog* acquire_sudog() {
  M* m = acquirem();
  P* p = m->p;
  if (p->cached_sudogs == 0) [[unlikely]]
    refill(p);
  Sudog*& slot = p->sudog_cache[--p->cached_sudogs];
  Sudog* sudog = slot;
  store_pointer(slot, nullptr);
  require(sudog->elem == nullptr, "a cached sudog has a value");
  releasem(m);
  return sudog;
}

[[gnu::noinline]] void release_sudog(Sudog* sudog) {
  require(sudog->elem == nullptr, "a released sudog has a value");
  require(!sudog->is_select, "a released sudog is in a select");
  require(sudog->next == nullptr && sudog->prev == nullptr, "a released sudog is in a queue");
  require(sudog->waitlink == nullptr, "a released sudog is in a goroutine's list");
  require(sudog->channel == nullptr, "a released sudog has a channel");
  require(getg()->param == nullptr, "a sudog was released before its wake-up was read");
  M* m = acquirem();
  P* p = m->p;
  if (p->cached_sudogs == p->sudog_cache.size()) [[unlikely]]
    spill(p);
  store_pointer(p->sudog_cache[p->cached_sudogs++], sudog);
  releasem(m);
}

}  // namespace gmp
