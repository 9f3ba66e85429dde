// Producers send numbered values through channels of several capacities, by plain sends and by select, to
// consumers that take them the same two ways. Both sides also lock, yield, sleep, spawn and call the kernel.
#include <sys/syscall.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <random>

#include "core/mutex.hpp"
#include "core/select.hpp"
#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

constexpr int kProducers = 12;
constexpr int kConsumers = 12;
// A value is two operations, a send and a receive, and the total is shared between eight runs.
constexpr int kValuesEach = (STRESS_OPERATIONS + 2 * 8 * kProducers - 1) / (2 * 8 * kProducers);

using Random = std::minstd_rand;

class Stress : public testing::TestWithParam<unsigned> {
 protected:
  void produce(int first, Random& random) {
    for (int value = first; value < first + kValuesEach; ++value) {
      if (random() % 2 == 0) {
        any_channel(random).send(value);
      } else {
        gmp::select(gmp::sending(any_channel(random), value), gmp::sending(any_channel(random), value));
      }
      do_something_else(random);
    }
    if (++producers_finished_ == kProducers) {
      for (gmp::Chan<int>& channel : channels_) channel.close();
    }
  }

  // Each has one channel that it always listens to, and so drains.
  void consume(gmp::Chan<int>& own, Random& random) {
    for (;;) {
      int value = 0;
      gmp::Selected got{0, false};
      if (random() % 2 == 0) {
        got.received = gmp::chanrecv2(own.get(), &value);
      } else {
        got = gmp::select(gmp::receiving(own, value), gmp::receiving(any_channel(random), value));
      }
      if (got.received) ++arrivals_[value];
      if (!got.received && got.index == 0) return;
      do_something_else(random);
    }
  }

  void do_something_else(Random& random) {
    const unsigned choice = random() % 4096;
    if (choice < 512) {
      const std::scoped_lock hold(mutex_);
      const int seen = counted_under_mutex_;
      if (choice < 32) gmp::gosched();
      counted_under_mutex_ = seen + 1;
      ++times_locked_;
    } else if (choice < 640) {
      gmp::gosched();
    } else if (choice < 704) {
      gmp::request_preemption();
    } else if (choice < 736) {
      gmp::syscall(SYS_getppid);
    } else if (choice < 752) {
      in_parallel(2, [](int /*number*/) { gmp::gosched(); });
    } else if (choice < 760) {
      gmp::sleep(std::chrono::microseconds(random() % 100));
    } else if (choice == 760) {
      const timespec pause{0, 300'000};
      gmp::syscall(SYS_nanosleep, reinterpret_cast<long>(&pause));
    }
  }

  gmp::Chan<int>& any_channel(Random& random) { return channels_[random() % channels_.size()]; }

  std::array<gmp::Chan<int>, 4> channels_{gmp::Chan<int>(0), gmp::Chan<int>(0), gmp::Chan<int>(1),
                                          gmp::Chan<int>(16)};
  std::vector<std::atomic<std::uint8_t>> arrivals_ =
      std::vector<std::atomic<std::uint8_t>>(kProducers * kValuesEach);
  std::atomic<int> producers_finished_ = 0;
  gmp::Mutex mutex_;
  int counted_under_mutex_ = 0;
  std::atomic<int> times_locked_ = 0;
};
INSTANTIATE_TEST_SUITE_P(Procs, Stress, testing::Range(1U, 9U), testing::PrintToStringParamName());

TEST_P(Stress, LosesAndRepeatsNothing) {
  run_on(GetParam(), [&] {
    in_parallel(kProducers + kConsumers, [&](int number) {
      Random random(GetParam() * 100 + number);
      if (number < kProducers) {
        produce(number * kValuesEach, random);
      } else {
        consume(channels_[number % channels_.size()], random);
      }
    });
  });
  EXPECT_EQ(std::count(arrivals_.begin(), arrivals_.end(), 1), arrivals_.size());
  EXPECT_EQ(counted_under_mutex_, times_locked_);
}

}  // namespace
}  // namespace tests
