// Counting semaphores, on which the mutex parks. The count is the caller's; the waiters are kept here.
#pragma once

#include <array>
#include <cstdint>

#include "core/g.hpp"
#include "core/lock.hpp"

namespace gmp {

using Semaphore = Atomic<std::uint32_t>;

// Waits for a count and takes it. `first_in_line` is for a goroutine that has already waited.
void semacquire(Semaphore& semaphore, bool first_in_line);

// Adds a count and wakes a waiter. With `handoff`, that waiter gets the count and the rest of the time slice.
void semrelease(Semaphore& semaphore, bool handoff);

// The waiters of all semaphores whose addresses hash alike: a treap with one node for each address, from
// which that address's other waiters hang in a list.
struct alignas(64) SemaphoreBucket {
  Lock lock;  // covers the tree
  Sudog* root = nullptr;
  Atomic<std::uint32_t> waiters{0};

  void enqueue(Sudog* waiter, const Semaphore* semaphore, bool first_in_line);
  Sudog* dequeue(const Semaphore* semaphore);

 private:
  Sudog*& link_to(const Sudog* node);
  void raise(Sudog* node);
};

using SemaphoreTable = std::array<SemaphoreBucket, 251>;

}  // namespace gmp
