#include <atomic>
#include <deque>
#include <numeric>

#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

using gmp::Chan;
using gmp::go;

class AnyCapacity : public testing::TestWithParam<int> {
 protected:
  void fill() {
    for (int value = 0; value < GetParam(); ++value) channel_.send(value);
  }

  Chan<int> channel_{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Chan, AnyCapacity, testing::Values(0, 1, 2, 10, 199));

TEST_P(AnyCapacity, AnEmptyChannelBlocksAReceiver) {
  run_in_order([&] {
    int value = 0;
    EXPECT_FALSE(channel_.try_receive(value).selected);
    go([&] { value = channel_.receive().value_or(-1); });
    settle();
    EXPECT_EQ(value, 0);
    channel_.send(7);
    EXPECT_EQ(channel_.size(), 0) << "a waiting receiver gets the value directly";
    settle();
    EXPECT_EQ(value, 7);
  });
}

TEST_P(AnyCapacity, AFullChannelBlocksASenderUntilItsValueIsTakenIn) {
  run_in_order([&] {
    fill();
    EXPECT_FALSE(channel_.try_send(-1));
    bool sent = false;
    go([&] {
      channel_.send(GetParam());
      sent = true;
    });
    settle();
    EXPECT_FALSE(sent);
    EXPECT_EQ(channel_.receive(), 0);
    EXPECT_EQ(channel_.size(), channel_.capacity());
    settle();
    EXPECT_TRUE(sent);
    for (int value = 1; value <= GetParam(); ++value) EXPECT_EQ(channel_.receive(), value);
  });
}

TEST_P(AnyCapacity, AClosedChannelDrainsAndThenGivesZero) {
  run_in_order([&] {
    fill();
    channel_.close();
    for (int value = 0; value < GetParam(); ++value) EXPECT_EQ(channel_.receive(), value);
    EXPECT_EQ(channel_.receive(), std::nullopt);
    int value = 9;
    const gmp::Received result = channel_.try_receive(value);
    EXPECT_TRUE(result.selected && !result.received);
    EXPECT_EQ(value, 0);
  });
}

TEST_P(AnyCapacity, CloseReleasesEveryReceiver) {
  run_in_order([&] {
    int released = 0;
    for (int i = 0; i < 3; ++i) go([&] { released += channel_.receive() ? 0 : 1; });
    settle();
    channel_.close();
    settle();
    EXPECT_EQ(released, 3);
  });
}

TEST_P(AnyCapacity, CloseMakesABlockedSenderPanic) {
  run_in_order([&] {
    fill();
    std::string message;
    go([&] { message = panic_of([&] { channel_.send(1); }); });
    settle();
    channel_.close();
    settle();
    EXPECT_EQ(message, "send on closed channel");
  });
}

TEST_P(AnyCapacity, SeveralSendersAndReceiversLoseNothingAndKeepEachSendersOrder) {
  constexpr int kEach = 1000;
  constexpr int kSenders = 4;
  std::vector<std::atomic<int>> arrivals(kSenders * kEach);
  run_on(4, [&] {
    in_parallel(2 * kSenders, [&](int number) {
      std::vector<int> last(kSenders, -1);
      for (int i = 0; i < kEach; ++i) {
        if (number < kSenders) {
          channel_.send(number * kEach + i);
          continue;
        }
        const int value = channel_.receive().value_or(0);
        EXPECT_LT(std::exchange(last[value / kEach], value), value);
        ++arrivals[value];
      }
    });
  });
  EXPECT_EQ(std::count(arrivals.begin(), arrivals.end(), 1), arrivals.size());
}

TEST_P(AnyCapacity, AStreamSwitchesTwiceForEachCapacityPlusTwoValues) {
  run_in_order([&] {
    go([&] {
      while (channel_.receive()) continue;
    });
    const auto stream = [&](int cycles) {
      for (int i = 0; i < cycles * (GetParam() + 2); ++i) channel_.send(i);
    };
    settle();
    stream(1);
    const std::uint64_t before = gmp::counts().switches - gmp::counts().stack_growths;
    stream(100);
    EXPECT_EQ(gmp::counts().switches - gmp::counts().stack_growths - before, 200);
  });
}

TEST(Chan, WaitersAreServedInOrderOfArrival) {
  run_in_order([] {
    Chan<int> channel;
    for (int number = 0; number < 20; ++number) {
      go([&, number] { channel.send(number); });
      settle();
    }
    for (int number = 0; number < 20; ++number) EXPECT_EQ(channel.receive(), number);
  });
}

TEST(Chan, MisuseCausesGosPanics) {
  run_in_order([] {
    Chan<int> closed(1);
    closed.close();
    EXPECT_EQ(panic_of([&] { closed.send(1); }), "send on closed channel");
    EXPECT_EQ(panic_of([&] { closed.try_send(1); }), "send on closed channel");
    EXPECT_EQ(panic_of([&] { closed.close(); }), "close of closed channel");
    EXPECT_EQ(panic_of([] { Chan<int>::nil().close(); }), "close of nil channel");
    EXPECT_EQ(panic_of([] { const Chan<int> negative(-1); }), "makechan: size out of range");
    EXPECT_EQ(panic_of([] { const Chan<int> huge(INT64_MAX); }), "makechan: size out of range");
  });
}

TEST(Chan, ANilChannelIsNeverReady) {
  run_in_order([] {
    auto nil = Chan<int>::nil();
    int finished = 0;
    go([&] { nil.send(++finished), ++finished; });
    go([&] { nil.receive(), ++finished; });
    settle();
    EXPECT_EQ(finished, 1);
    EXPECT_FALSE(nil.try_send(1));
    EXPECT_FALSE(nil.try_receive(finished).selected);
    EXPECT_EQ(nil.size() + nil.capacity(), 0);
  });
}

TEST(Chan, ElementsMayBeEmptyOrLarge) {
  struct Nothing {};
  using Large = std::array<int, 1000>;
  run_in_order([] {
    Chan<Nothing> signals(std::int64_t{1} << 50);
    for (int i = 0; i < 5; ++i) signals.send({});
    EXPECT_TRUE(signals.receive());
    EXPECT_EQ(signals.size(), 4);

    Large value;
    std::iota(value.begin(), value.end(), 1);
    Chan<Large> large;
    go([&] { large.send(value); });
    EXPECT_EQ(large.receive(), value);
  });
}

TEST(Chan, ANonBlockingReceiveSeesAValueOrACloseThatRaces) {
  run_on(2, [] {
    for (int trial = 0; trial < 2000; ++trial) {
      Chan<int> channel(1);
      channel.send(1);
      in_parallel(2, [&](int number) {
        int value = 0;
        if (number == 0) {
          EXPECT_TRUE(channel.try_receive(value).selected);
        } else {
          channel.close();
          channel.receive();
        }
      });
    }
  });
}

TEST(Chan, APipelineSievesPrimesAndIsTornDownByClose) {
  constexpr int kPrimes = 168;  // below 1000
  std::deque<Chan<int>> stages(kPrimes + 1);
  std::vector<int> primes(kPrimes);
  run_on(3, [&] {
    in_parallel(kPrimes + 1, [&](int stage) {
      if (stage == 0) {
        for (int value = 2; value < 1000; ++value) stages[0].send(value);
      } else {
        const int prime = primes[stage - 1] = stages[stage - 1].receive().value_or(1);
        while (const std::optional<int> value = stages[stage - 1].receive()) {
          if (*value % prime != 0) stages[stage].send(*value);
        }
      }
      stages[stage].close();
    });
  });
  EXPECT_EQ(primes.back(), 997);
  EXPECT_EQ(std::accumulate(primes.begin(), primes.end(), 0), 76127);
}

}  // namespace
}  // namespace tests
