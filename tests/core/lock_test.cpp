// The runtime's own lock, and its atomics.
#include <rapidcheck.h>

#include <mutex>

#include "core/scheduler.hpp"
#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

template <typename T>
class Atomics : public testing::Test {};
using Words = testing::Types<std::uint8_t, std::int32_t, std::uint64_t>;
TYPED_TEST_SUITE(Atomics, Words);

TYPED_TEST(Atomics, AgreeWithTheStandardOnesAndLeaveTheirNeighboursAlone) {
  using T = TypeParam;
  EXPECT_TRUE(rc::check([](T first, T value, bool guess_right) {
    std::array<gmp::Atomic<T>, 3> words;
    gmp::Atomic<T>& own = words[1];
    std::atomic<T> standard = first;
    own = first;
    RC_ASSERT((own += value) == (standard += value));
    T expected = guess_right ? standard.load() : value;
    T standard_expected = expected;
    RC_ASSERT(own.compare_exchange_strong(expected, first) ==
              standard.compare_exchange_strong(standard_expected, first));
    RC_ASSERT(expected == standard_expected);
    own.set_bits(value);
    RC_ASSERT(own.load() == (standard |= value));
    own.clear_bits(first);
    RC_ASSERT(own.exchange(value) == (standard &= ~first));
    RC_ASSERT(own.load() == value && words[0].load() == T{} && words[2].load() == T{});
  }));
}

// Holders often sleep, so that waiters give up spinning and pile up.
TEST(Lock, ExcludesAndLosesNoWaiter) {
  constexpr int kThreads = 8;
  constexpr int kTurns = 2000;
  gmp::Lock ordinary;
  for (const bool urgent : {false, true}) {
    int count = 0;
    run_on(kThreads, [&] {
      in_parallel(kThreads, [&](int /*number*/) {
        for (int turn = 0; turn < kTurns; ++turn) {
          const std::scoped_lock hold(urgent ? gmp::sched->lock : ordinary);
          const int seen = count;
          if (turn % 32 == 0) gmp::sleep_thread(10'000);
          count = seen + 1;
        }
      });
    });
    EXPECT_EQ(count, kThreads * kTurns);
  }
}

}  // namespace
}  // namespace tests
