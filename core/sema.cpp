#include "core/sema.hpp"

#include <functional>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

SemaphoreBucket& bucket_of(const Semaphore& semaphore) {
  SemaphoreTable& table = sched->semaphores;
  return table[(reinterpret_cast<std::uintptr_t>(&semaphore) >> 3) % table.size()];
}

[[gnu::noinline]] bool try_acquire(Semaphore& semaphore) {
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

Sudog*& child_toward(Sudog* node, const void* address) {
  return std::less<>()(address, node->elem) ? node->prev : node->next;
}

// The link that points to the node for `address`, or the null link where the search ended.
Sudog** find(Sudog** link, const void* address) {
  while (*link != nullptr && (*link)->elem != address) link = &child_toward(*link, address);
  return link;
}

// Descends to the depth that the node's priority earns, and splits what was there between its two sides.
void insert(Sudog** link, Sudog* node) {
  while (*link != nullptr && (*link)->ticket <= node->ticket) link = &child_toward(*link, node->elem);
  Sudog** lower = &node->prev;
  Sudog** higher = &node->next;
  for (Sudog* rest = *link; rest != nullptr;) {
    Sudog**& side = std::less<>()(rest->elem, node->elem) ? lower : higher;
    store_pointer(*side, rest);
    side = &child_toward(rest, node->elem);
    rest = *side;
  }
  *lower = *higher = nullptr;
  store_pointer(*link, node);
}

// Joins the two sides of the node at `link` in its place.
void remove(Sudog** link) {
  Sudog* lower = (*link)->prev;
  Sudog* higher = (*link)->next;
  while (lower != nullptr && higher != nullptr) {
    const bool lower_first = lower->ticket <= higher->ticket;
    Sudog*& top = lower_first ? lower : higher;
    store_pointer(*link, top);
    link = lower_first ? &top->next : &top->prev;
    top = *link;
  }
  store_pointer(*link, lower != nullptr ? lower : higher);
}

void replace(Sudog** link, Sudog* successor) {
  Sudog* old = *link;
  successor->ticket = old->ticket;
  successor->prev = std::exchange(old->prev, nullptr);
  successor->next = std::exchange(old->next, nullptr);
  successor->waittail = std::exchange(old->waittail, nullptr);
  store_pointer(*link, successor);
}

}  // namespace

[[gnu::noinline]] void SemaphoreBucket::enqueue(Sudog* waiter, bool first_in_line) {
  stack_check();
  Sudog** link = find(&root, waiter->elem);
  Sudog* head = *link;
  if (head == nullptr) {
    waiter->ticket = cheaprand();
    waiter->waittail = waiter;
    insert(&root, waiter);
  } else if (first_in_line) {
    replace(link, waiter);
    store_pointer(waiter->waitlink, head);
  } else {
    store_pointer(head->waittail->waitlink, waiter);
    head->waittail = waiter;
  }
}

[[gnu::noinline]] Sudog* SemaphoreBucket::dequeue(const void* address) {
  stack_check();
  Sudog** link = find(&root, address);
  Sudog* head = *link;
  if (head == nullptr) return nullptr;
  if (head->waitlink != nullptr) {
    replace(link, head->waitlink);
  } else {
    remove(link);
  }
  head->prev = head->next = head->waitlink = head->waittail = nullptr;
  store_pointer(head->elem, nullptr);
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
  waiter->release_time = 0;
  check_off(unmodelled.block_profile, unmodelled.mutex_profile);
  do {
    bucket.lock.lock();
    ++bucket.waiters;  // before the last look, so that a releaser sees one or the other
    if (try_acquire(semaphore)) {
      --bucket.waiters;
      bucket.lock.unlock();
      break;
    }
    store_pointer(waiter->g, g);
    store_pointer(waiter->elem, &semaphore);
    bucket.enqueue(waiter, first_in_line);
    gopark(unlock_bucket, &bucket.lock, WaitReason::mutex);
  } while (waiter->ticket == 0 && !try_acquire(semaphore));
  release_sudog(waiter);
}

[[gnu::noinline]] void semrelease(Semaphore& semaphore, bool handoff) {
  stack_check();
  SemaphoreBucket& bucket = bucket_of(semaphore);
  ++semaphore;
  if (bucket.waiters == 0) return;

  bucket.lock.lock();
  Sudog* waiter = bucket.dequeue(&semaphore);
  if (waiter != nullptr) --bucket.waiters;
  bucket.lock.unlock();
  if (waiter == nullptr) return;

  const bool handed_over = handoff && try_acquire(semaphore);
  waiter->ticket = handed_over ? 1 : 0;
  goready(waiter->g);
  if (handed_over) {
    getg()->m->p->counts.starving_handoffs += 1;
    mcall(goyield_m);
  }
}

}  // namespace gmp
