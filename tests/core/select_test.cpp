#include "core/select.hpp"

#include <atomic>

#include "core/state.hpp"
#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

using gmp::Chan;
using gmp::go;
using gmp::receiving;
using gmp::select;
using gmp::Selected;
using gmp::sending;
using gmp::try_select;

TEST(Select, TakesTheDefaultOnlyWhenNothingIsReady) {
  run_in_order([] {
    Chan<int> empty;
    Chan<int> one(1);
    const auto nil = Chan<int>::nil();
    int value = 0;
    EXPECT_EQ(try_select().index, Selected::kDefault);
    EXPECT_EQ(try_select(receiving(empty), receiving(one), sending(nil, 1)).index, Selected::kDefault);
    EXPECT_EQ(try_select(sending(empty, 4), sending(one, 5), receiving(nil)).index, 1);
    const Selected got = try_select(receiving(nil), receiving(empty), receiving(one, value));
    EXPECT_TRUE(got.index == 2 && got.received && value == 5);
  });
}

TEST(Select, WakesForTheCaseThatAPartnerCompletes) {
  run_in_order([] {
    Chan<int> in;
    Chan<int> out;
    int value = 0;
    go([&] { in.send(3); });
    EXPECT_EQ(select(receiving(in, value), sending(out, 4)).index, 0);
    EXPECT_EQ(value, 3);
    go([&] { value = out.receive().value_or(0); });
    EXPECT_EQ(select(receiving(in), sending(out, 4)).index, 1);
    EXPECT_EQ(value, 4);
  });
}

TEST(Select, SeesACloseBeforeOrWhileItWaits) {
  run_in_order([] {
    Chan<int> idle;
    Chan<int> source;
    Chan<int> sink;
    go([&] { source.close(); });
    for (int attempt = 0; attempt < 2; ++attempt) {
      int value = 9;
      const Selected got = select(receiving(idle), receiving(source, value));
      EXPECT_TRUE(got.index == 1 && !got.received && value == 0);
    }
    go([&] { sink.close(); });
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_EQ(panic_of([&] { select(receiving(idle), sending(sink, 1)); }), "send on closed channel");
    }
    EXPECT_FALSE(idle.try_send(1)) << "the losing cases were withdrawn";
  });
}

TEST(Select, ChoosesEvenlyAmongReadyCases) {
  run_in_order([] {
    std::array<Chan<int>, 3> closed;
    for (Chan<int>& channel : closed) channel.close();
    std::array<int, 3> chosen{};
    for (int trial = 0; trial < 9000; ++trial) {
      ++chosen.at(select(receiving(closed[0]), receiving(closed[1]), receiving(closed[2])).index);
    }
    for (const int count : chosen) EXPECT_NEAR(count, 3000, 5 * 45);
  });
}

TEST(Select, SendingAndReceivingOnOneChannelNeverMeetsItself) {
  for (const int capacity : {0, 10}) {
    Chan<int> channel(capacity);
    run_on(2, [&] {
      in_parallel(2, [&](int number) {
        for (int i = 0; i < 1000; ++i) {
          int value = -1;
          const bool received = select(sending(channel, number), receiving(channel, value)).index == 1;
          EXPECT_TRUE(!received || capacity > 0 || value == 1 - number);
        }
      });
    });
  }
}

TEST(Select, WithdrawingDuplicateCasesLeavesOtherWaitersReachable) {
  run_in_order([] {
    Chan<int> shared;
    Chan<int> other;
    std::vector<int> values;
    const auto plain_receiver = [&] { values.push_back(shared.receive().value_or(0)); };
    go(plain_receiver);
    settle();
    go([&] { EXPECT_EQ(select(receiving(shared), receiving(other), receiving(shared)).index, 1); });
    settle();
    go(plain_receiver);
    settle();
    other.send(0);
    settle();
    for (const int value : {1, 2}) {
      EXPECT_TRUE(shared.try_send(value));
      settle();
    }
    EXPECT_EQ(values, (std::vector{1, 2}));
    EXPECT_FALSE(shared.try_send(3));
  });
}

TEST(Select, NeverFiresTwoCases) {
  constexpr int kValues = 20'000;
  std::array<Chan<int>, 3> outs;
  std::vector<std::atomic<int>> arrivals(kValues);
  run_on(4, [&] {
    in_parallel(4, [&](int number) {
      if (number < 3) {
        while (const std::optional<int> value = outs[number].receive()) ++arrivals[*value];
        return;
      }
      for (int i = 0; i < kValues; ++i) select(sending(outs[0], i), sending(outs[1], i), sending(outs[2], i));
      for (Chan<int>& out : outs) out.close();
    });
  });
  EXPECT_EQ(std::count(arrivals.begin(), arrivals.end(), 1), kValues);
}

TEST(Select, NeverTakesTheDefaultWhileSomeCaseIsAlwaysReady) {
  run_on(2, [] {
    for (int trial = 0; trial < 2000; ++trial) {
      Chan<int> first(1);
      Chan<int> second(1);
      first.send(1);
      in_parallel(2, [&](int number) {
        int value = 0;
        if (number == 0) {
          EXPECT_NE(try_select(receiving(first), receiving(second)).index, Selected::kDefault);
        } else {
          second.send(1);
          first.try_receive(value);
        }
      });
    }
  });
}

TEST(Select, RepeatedWaitsReuseTheirSudogs) {
  run_in_order([] {
    Chan<int> busy;
    Chan<int> idle;
    go([&] {
      for (;;) busy.send(1);
    });
    for (int i = 0; i < 10'000; ++i) select(receiving(busy), receiving(idle));
    EXPECT_LE(gmp::sched->all_sudogs.size(), 3);
  });
}

TEST(SelectDeathTest, WithNoCasesBlocksForever) {
  EXPECT_FATAL(run_on(1, [] { select(); }), "all goroutines are asleep - deadlock!");
}

}  // namespace
}  // namespace tests
