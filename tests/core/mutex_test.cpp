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

// Returns how many nodes there are under and at `node`.
std::size_t check_treap(const gmp::Sudog* node, const gmp::Sudog* parent) {
  if (node == nullptr) return 0;
  RC_ASSERT(node->parent == parent);
  if (parent != nullptr) RC_ASSERT(parent->ticket <= node->ticket);
  return 1 + check_treap(node->prev, node) + check_treap(node->next, node);
}

TEST(Semaphores, ABucketKeepsEachSemaphoresWaitersInLineAndStaysATreap) {
  run_in_order([] {
    EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& steps) {
      const gmp::ForeignCall from_rapidcheck;
      std::array<gmp::Semaphore, 16> semaphores;
      std::map<const gmp::Semaphore*, std::deque<gmp::Sudog*>> lines;
      std::deque<gmp::Sudog> sudogs;
      gmp::SemaphoreBucket bucket;
      for (const std::uint8_t step : steps) {
        const gmp::Semaphore* semaphore = &semaphores[step % 16];
        std::deque<gmp::Sudog*>& line = lines[semaphore];
        if (const int action = step / 16 % 4; action < 2) {
          gmp::Sudog* waiter = &sudogs.emplace_back();
          bucket.enqueue(waiter, semaphore, action == 0);
          line.insert(action == 0 ? line.begin() : line.end(), waiter);
        } else if (const gmp::Sudog* first = bucket.dequeue(semaphore); !line.empty()) {
          RC_ASSERT(first == line.front() && first->is_detached());
          RC_ASSERT(first->behind == line.size() - 1);
          line.pop_front();
        } else {
          RC_ASSERT(first == nullptr);
        }
        if (line.empty()) lines.erase(semaphore);
        RC_ASSERT(check_treap(bucket.root, nullptr) == lines.size());
      }
    }));
  });
}

int depth(const gmp::Sudog* node) {
  return node == nullptr ? 0 : 1 + std::max(depth(node->prev), depth(node->next));
}

TEST(Semaphores, AddressesInOrderStillMakeAShallowTree) {
  run_in_order([] {
    std::vector<gmp::Sudog> waiters(4096);
    const std::vector<gmp::Semaphore> semaphores(waiters.size());
    gmp::SemaphoreBucket bucket;
    for (std::size_t index = 0; index < waiters.size(); ++index)
      bucket.enqueue(&waiters[index], &semaphores[index], false);
    EXPECT_LT(depth(bucket.root), 48);
  });
}

}  // namespace
}  // namespace tests
