#include "core/sema.hpp"

#include <functional>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

SemaphoreBucket& bucket_of(const Semaphore& semaphore) {
  SemaphoreTable& table = sched->semaphores;
  return table[(reinterpret_cast<std::uintptr_t>(&semaphore) >> 3) % table.size()];
}

[[gnu::always_inline]] inline bool try_acquire(Semaphore& semaphore) {
  for (std::uint32_t count = semaphore; count != 0;) {
    if (semaphore.compare_exchange_strong(count, count - 1)) return true;
  }
  return false;
}

bool unlock_bucket(G* /*parked*/, void* lock) {
  stack_check();
  static_cast<Lock*>(lock)->unlock();
  return true;
}

[[gnu::noinline]] void wake(const Sudog* waiter) {
  stack_check();
  require(waiter->release_time == 0, "the block profile is not modelled");
  goready(waiter->g);
}

// Where the node for an address is linked, or would be.
struct Place {
  Sudog** link;
  Sudog* parent = nullptr;
};

[[gnu::always_inline]] inline Place find(Sudog** root, const void* address) {
  Place place{root};
  for (Sudog* node = *root; node != nullptr && node->elem != address; node = *place.link)
    place = {std::less<const void*>()(address, node->elem) ? &node->prev : &node->next, node};
  return place;
}

// Hangs `child`, which may be null, from one of the links of `parent`, or from the root.
[[gnu::always_inline]] inline void hang(Sudog* parent, Sudog*& link, Sudog* child) {
  store_pointer(link, child);
  if (child != nullptr) child->parent = parent;
}

// Gives `successor` the place of a node, and the waiters behind it.
void replace(Place place, Sudog* successor) {
  Sudog* old = *place.link;
  successor->ticket = old->ticket;
  successor->acquire_time = old->acquire_time;
  successor->waittail = std::exchange(old->waittail, nullptr);
  hang(successor, successor->prev, std::exchange(old->prev, nullptr));
  hang(successor, successor->next, std::exchange(old->next, nullptr));
  hang(std::exchange(old->parent, nullptr), *place.link, successor);
}

}  // namespace

Sudog*& SemaphoreBucket::link_to(const Sudog* node) {
  Sudog* parent = node->parent;
  if (parent == nullptr) return root;
  return parent->prev == node ? parent->prev : parent->next;
}

// A rotation: the node and its parent change places, and the order of addresses stays.
[[gnu::noinline]] void SemaphoreBucket::raise(Sudog* node) {
  stack_check();
  Sudog* parent = node->parent;
  const bool from_left = parent->prev == node;
  Sudog*& inner = from_left ? node->next : node->prev;
  hang(parent->parent, link_to(parent), node);
  hang(parent, from_left ? parent->prev : parent->next, inner);
  hang(node, inner, parent);
}

[[gnu::noinline]] void SemaphoreBucket::enqueue(Sudog* waiter, const Semaphore* semaphore,
                                                bool first_in_line) {
  stack_check();
  store_pointer(waiter->g, getg());
  store_pointer(waiter->g->waiting, waiter);
  waiter->elem = const_cast<Semaphore*>(semaphore);
  store_pointer(waiter->prev, nullptr);
  waiter->next = nullptr;
  waiter->behind = 0;

  const Place place = find(&root, semaphore);
  Sudog* head = *place.link;
  if (head == nullptr) {
    waiter->ticket = cheaprand();
    waiter->waittail = waiter;
    hang(place.parent, *place.link, waiter);
    while (waiter->parent != nullptr && waiter->ticket < waiter->parent->ticket) raise(waiter);
  } else if (first_in_line) {
    replace(place, waiter);
    store_pointer(waiter->waitlink, head);
    waiter->behind = head->behind + 1;
  } else {
    store_pointer(head->waittail->waitlink, waiter);
    head->waittail = waiter;
    ++head->behind;
  }
}

[[gnu::noinline]] Sudog* SemaphoreBucket::dequeue(const Semaphore* semaphore) {
  stack_check();
  const Place place = find(&root, semaphore);
  Sudog* head = *place.link;
  if (head == nullptr) return nullptr;
  require(head->acquire_time == 0, "the mutex profile is not modelled");
  if (Sudog* second = head->waitlink; second != nullptr) {
    replace(place, second);
    second->behind = head->behind - 1;
  } else {
    // It sinks until it is a leaf.
    while (head->prev != nullptr || head->next != nullptr) {
      const bool left =
          head->next == nullptr || (head->prev != nullptr && head->prev->ticket < head->next->ticket);
      raise(left ? head->prev : head->next);
    }
    store_pointer(link_to(head), nullptr);
  }
  store_pointer(head->g->waiting, nullptr);
  head->parent = head->waitlink = head->waittail = nullptr;
  head->elem = nullptr;
  head->ticket = 0;
  return head;
}

[[gnu::noinline]] void semacquire(Semaphore& semaphore, bool first_in_line) {
  stack_check();
  G* g = getg();
  require(g == g->m->curg.load(std::memory_order_relaxed), "semacquire on g0");
  if (try_acquire(semaphore)) return;

  Sudog* waiter = acquire_sudog();
  SemaphoreBucket& bucket = bucket_of(semaphore);
  waiter->acquire_time = waiter->release_time = 0;
  waiter->ticket = 0;
  check_off(unmodelled.block_profile, unmodelled.mutex_profile);
  do {
    bucket.lock.lock();
    ++bucket.waiters;  // before the last look, so that a releaser sees one or the other
    if (try_acquire(semaphore)) {
      --bucket.waiters;
      bucket.lock.unlock();
      break;
    }
    bucket.enqueue(waiter, &semaphore, first_in_line);
    gopark(unlock_bucket, &bucket.lock, WaitReason::mutex);
  } while (waiter->ticket == 0 && !try_acquire(semaphore));
  require(waiter->release_time == 0, "the block profile is not modelled");
  release_sudog(waiter);
}

[[gnu::noinline]] void semrelease(Semaphore& semaphore, bool handoff) {
  stack_check();
  SemaphoreBucket& bucket = bucket_of(semaphore);
  ++semaphore;
  if (bucket.waiters == 0) return;

  bucket.lock.lock();
  Sudog* waiter = bucket.waiters == 0 ? nullptr : bucket.dequeue(&semaphore);
  if (waiter != nullptr) --bucket.waiters;
  bucket.lock.unlock();
  if (waiter == nullptr) return;

  const bool handed_over = handoff && try_acquire(semaphore);
  waiter->ticket = handed_over ? 1 : 0;
  wake(waiter);
  if (handed_over) {
    getg()->m->p->counts.starving_handoffs += 1;
    mcall(goyield_m);
  }
}

}  // namespace gmp
