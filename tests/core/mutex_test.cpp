#include "core/mutex.hpp"

#include <rapidcheck.h>

#include <deque>
#include <map>
#include <mutex>

#include "core/sema.hpp"
#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

using namespace std::chrono_literals;
using gmp::go;

TEST(Mutex, ExcludesEvenWhenItsHolderYields) {
  for (const unsigned procs : {1, 4}) {
    gmp::Mutex mutex;
    int total = 0;
    run_on(procs, [&] {
      in_parallel(8, [&](int /*number*/) {
        for (int i = 0; i < 2000; ++i) {
          const std::scoped_lock hold(mutex);
          const int seen = total;
          if (i % 16 == 0) gmp::gosched();
          total = seen + 1;
        }
      });
    });
    EXPECT_EQ(total, 8 * 2000);
  }
}

TEST(Mutex, ANewcomerWinsUntilAWaiterHasStarved) {
  run_in_order([] {
    gmp::Mutex mutex;
    std::vector<int> served;
    mutex.lock();
    for (const int number : {1, 2}) {
      go([&, number] {
        const std::scoped_lock hold(mutex);
        served.push_back(number);
      });
      settle();
    }
    gmp::sleep(2ms);
    mutex.unlock();
    mutex.lock();
    settle();
    EXPECT_TRUE(served.empty()) << "the woken waiter lost";
    EXPECT_EQ(gmp::counts().starving_handoffs, 0);

    mutex.unlock();
    mutex.lock();
    EXPECT_EQ(served, (std::vector{1, 2}))
        << "it went back to the front, and then both were handed the mutex";
    EXPECT_GE(gmp::counts().starving_handoffs, 2);
  });
}

TEST(MutexDeathTest, UnlockingAFreeOneIsFatal) {
  EXPECT_FATAL(run_on(1, [] { gmp::Mutex().unlock(); }), "sync: unlock of unlocked mutex");
}

// Each step is a semaphore, and whether to join its back (0), join its front (1) or leave (2).
void check_against_deques(const std::vector<std::pair<std::uint8_t, std::uint8_t>>& steps) {
  std::array<char, 24> semaphores{};
  std::deque<gmp::Sudog> waiters;
  std::map<void*, std::deque<gmp::Sudog*>> model;
  gmp::SemaphoreBucket bucket;
  for (const auto& [which, action] : steps) {
    void* address = &semaphores[which % semaphores.size()];
    std::deque<gmp::Sudog*>& line = model[address];
    if (action % 3 == 2) {
      RC_ASSERT(bucket.dequeue(address) == (line.empty() ? nullptr : line.front()));
      if (!line.empty()) line.pop_front();
      continue;
    }
    gmp::Sudog* waiter = &waiters.emplace_back();
    waiter->elem = address;
    bucket.enqueue(waiter, action % 3 == 1);
    line.insert(action % 3 == 1 ? line.begin() : line.end(), waiter);
  }
  for (const auto& [address, line] : model) {
    for (const gmp::Sudog* waiter : line) RC_ASSERT(bucket.dequeue(address) == waiter);
  }
  RC_ASSERT(bucket.root == nullptr);
}

TEST(Semaphores, ABucketKeepsOneLineForEachAddress) {
  run_in_order([] { EXPECT_TRUE(rc::check(check_against_deques)); });
}

int depth(const gmp::Sudog* node) {
  return node == nullptr ? 0 : 1 + std::max(depth(node->prev), depth(node->next));
}

TEST(Semaphores, AddressesInOrderStillMakeAShallowTree) {
  run_in_order([] {
    std::vector<gmp::Sudog> waiters(4096);
    gmp::SemaphoreBucket bucket;
    for (gmp::Sudog& waiter : waiters) {
      waiter.elem = &waiter;
      bucket.enqueue(&waiter, false);
    }
    EXPECT_LT(depth(bucket.root), 48);
  });
}

}  // namespace
}  // namespace tests
