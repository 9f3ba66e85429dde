#include "core/run_queue.hpp"

#include <rapidcheck.h>

#include <deque>
#include <thread>

#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

using gmp::G;
using gmp::GQueue;
using gmp::RunQueue;

// The queue's functions start with stack checks, so they need a goroutine.
class RunQueues : public testing::Test {
 protected:
  void put(RunQueue& queue, int number, bool as_next = false) {
    if (G* left_over = queue.put(&goroutines_[number], as_next)) {
      ASSERT_TRUE(queue.spill(left_over, overflow_));
    }
  }
  int number_of(const G* g) const { return g == nullptr ? -1 : static_cast<int>(g - goroutines_.data()); }

  std::vector<G> goroutines_ = std::vector<G>(300);
  RunQueue own_;
  RunQueue other_;
  GQueue overflow_;
};

TEST_F(RunQueues, ReturnWhatWasPutInAtEveryFillLevel) {
  run_in_order([&] {
    for (int level = 0; level <= 256; ++level) {
      for (int i = 0; i < level; ++i) put(own_, i);
      for (int i = 0; i < level; ++i) ASSERT_EQ(number_of(own_.get().g), i);
      ASSERT_TRUE(own_.empty() && overflow_.empty());
    }
  });
}

TEST_F(RunQueues, RunnextGoesFirstInheritsTheSliceAndDisplacesToTheTail) {
  run_in_order([&] {
    put(own_, 0);
    put(own_, 1, true);
    put(own_, 2, true);
    for (const int number : {2, 0, 1}) {
      const gmp::Next next = own_.get();
      EXPECT_EQ(number_of(next.g), number);
      EXPECT_EQ(next.inherit_time, number == 2);
    }
  });
}

TEST_F(RunQueues, AFullRingSpillsItsOlderHalfAndTheNewcomer) {
  run_in_order([&] {
    for (int i = 0; i <= 256; ++i) put(own_, i);
    for (int i = 0; i < 128; ++i) ASSERT_EQ(number_of(overflow_.pop()), i);
    EXPECT_EQ(number_of(overflow_.pop()), 256);
    EXPECT_TRUE(overflow_.empty());
    EXPECT_EQ(own_.ring().size(), 128);
    EXPECT_EQ(number_of(own_.get().g), 128);
  });
}

TEST_F(RunQueues, AThiefTakesTheOlderHalfRoundedUp) {
  run_in_order([&] {
    EXPECT_TRUE(rc::check([&] {
      const gmp::ForeignCall from_rapidcheck;
      const int level = *rc::gen::resize(100, rc::gen::inRange(0, 257));
      const int half = (level + 1) / 2;
      for (int i = 0; i < level; ++i) put(other_, i);
      const RunQueue::Stolen stolen = own_.steal_half(other_);
      RC_ASSERT(static_cast<int>(stolen.count) == half && number_of(stolen.g) == half - 1);
      for (int i = 0; i < half - 1; ++i) RC_ASSERT(number_of(own_.get().g) == i);
      for (int i = half; i < level; ++i) RC_ASSERT(number_of(other_.get().g) == i);
      RC_ASSERT(own_.empty() && other_.empty());
    }));
  });
}

TEST_F(RunQueues, NeverLookEmptyWhileRunnextMovesToTheRing) {
  run_in_order([&] {
    std::atomic<bool> finished = false;
    put(own_, 0, true);
    std::thread watcher([&] {
      while (!finished) ASSERT_FALSE(own_.empty());
    });
    for (int turn = 0; turn < 100'000; ++turn) {
      put(own_, 1, true);
      own_.get();
      put(own_, 0, true);
      other_.steal_half(own_);  // back to an empty ring and a full runnext
    }
    finished = true;
    watcher.join();
  });
}

}  // namespace
}  // namespace tests
