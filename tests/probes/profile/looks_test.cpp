#include <gmock/gmock.h>

#include "probes/profile/watch/memory_sampler.hpp"
#include "probes/profile/watch/quota.hpp"
#include "tests/probes/instruments/fake_root.hpp"
#include "tests/probes/profile/made_up_process.hpp"
#include "tests/results/property.hpp"

namespace profile {
namespace {

constexpr double kStep = 0.01;

class Looks : public testing::Test, public tests::MadeUpProcess {
 protected:
  // A look that takes no time, one step after the last.
  Look look(double lateness = 0) {
    now += kStep;
    return watch.look(reader.read().value(), {now, now + lateness}, kStep);
  }

  Address waiter() { return goroutine({gopark, chanrecv, worker}, go::Status::runnable); }
  Address hog() { return goroutine({leaf, handler}, go::Status::running); }

  double now = 100;
  Unwinder unwinder{code, memory};
  RuntimeReader reader{*binary, 0, memory};
  DelayWatch watch{code, memory, unwinder, seen};
};

TEST_F(Looks, AQueueTellsWhoWaitsBehindWhomAndForHowLong) {
  const Address p = processors({hog(), 0})[0];
  memory.put<std::uint32_t>(p + kP.head, UINT32_MAX);  // the counters wrap
  memory.put<std::uint32_t>(p + kP.tail, UINT32_MAX);
  EXPECT_EQ(look().ready, 0);
  for (int count = 0; count < 3; ++count) enqueue(p, waiter());
  EXPECT_FALSE(look().held[kRunQueue]);
  const Look second = look();
  EXPECT_EQ(second.ready, 3);
  EXPECT_EQ(second.busy, 1);
  EXPECT_NEAR(second.ages[kRunQueue].least, kStep, 1e-9);
  EXPECT_NEAR(second.ages[kRunQueue].most, 2 * kStep, 1e-9);
  EXPECT_NEAR(seen.delays.waiters.sum().seconds, 6 * kStep, 1e-9);
  EXPECT_THAT(names_of(seen.delays.waiters.begin()->first.stack), testing::Contains("main.worker"));
  EXPECT_THAT(names_of(second.holder), testing::Contains("main.handler"));
}

TEST_F(Looks, TheRuntimesStampGivesAnExactAge) {
  const Address g = waiter();
  memory.put(g + kG.ready_since, 100'004'000'000);
  enqueue(processors({hog()})[0], g);
  EXPECT_NEAR(look().ages[kRunQueue].least, 0.006, 1e-9);
}

TEST_F(Looks, OnlyALiveTimerIsLateAndTheReadersOwnDelayDoesNotCount) {
  const Address p = processors({hog()})[0];
  const Address timer = memory.allocate(kTimer.size);
  const Address heap = memory.allocate(16);
  memory.put(heap, timer);
  memory.put(p + kTimer.heap, heap);
  memory.put(p + kTimer.earliest, 100'005'000'000);
  memory.put(timer + kTimer.state, 1);
  EXPECT_NEAR(look(3).ages[kTimers].most, 0.005, 1e-9);
  memory.put(timer + kTimer.state, 5);  // stopped
  EXPECT_FALSE(look().held[kTimers]);
}

TEST_F(Looks, ThePollIsLateOnlyWhileSomethingWaitsForTheNetwork) {
  const Address p = processors({hog()})[0];
  memory.put(sched, 100'000'000'000);
  EXPECT_FALSE(look().held[kPoll]);
  memory.put(poll_waiters, 1);
  EXPECT_NEAR(look().ages[kPoll].least, 2 * kStep, 1e-9);
  memory.put<std::uint32_t>(p + kP.ticks, 50);  // it may have polled between these time slices
  EXPECT_FALSE(look().held[kPoll]);
  EXPECT_TRUE(look().held[kPoll]);
  memory.put(sched, 0);  // a thread waits in the poller
  EXPECT_FALSE(look().held[kPoll]);
}

TEST_F(Looks, TwoStopsOfTheWorldAreNotTakenForALongOne) {
  processors({hog()});
  look();
  memory.put(sched + 48, 1);
  memory.put(sched + 56, 1);
  look();
  EXPECT_NEAR(look().ages[kStoppedWorld].least, kStep, 1e-9);
  memory.put(sched + 56, 100'035'000'000);
  const Age age = look().ages[kStoppedWorld];
  EXPECT_EQ(age.least, 0);
  EXPECT_NEAR(age.most, 0.005, 1e-9);
}

TEST_F(Looks, AStateThatCannotBeIsDiscarded) {
  const Address p = processors({0})[0];
  ASSERT_TRUE(reader.read());
  memory.put<std::uint32_t>(p + kP.tail, go::kQueueSize + 1);
  EXPECT_FALSE(reader.read());
}

TEST_F(Looks, TheCostGrowsWithThePsAndNotWithTheGoroutines) {
  const std::vector<Address> all = processors(std::vector(256, hog()));
  const Address g = waiter();
  look();
  for (const Address p : all) {
    for (std::uint32_t count = 0; count < go::kQueueSize; ++count) enqueue(p, g);
  }
  memory.put(sched + 32, 1'000'000);
  memory.reads = 0;
  EXPECT_EQ(look().ready, 1'000'000 + 256 * 256);
  EXPECT_LT(memory.reads, 3 * 256 + 64);
}

TEST(DelayLog, OneStallInTenMinutesIsKeptInBoundedMemory) {
  Delays delays;
  DelayLog log(delays);
  for (int step = 0; step < 60'000; ++step) {
    Look look{step * kStep, kStep};
    const int stalled = step - 31'000;
    const double age = stalled > 0 && stalled <= 5 ? stalled * kStep : step % 7 == 0 ? 0.003 : 0;
    look.ages[kTimers] = {age, age};
    look.held[kTimers] = age > 0;
    log.add(look);
  }
  log.finish();
  EXPECT_LE(delays.timeline.size(), 600);
  EXPECT_LE(delays.worst.size(), 8);
  EXPECT_NEAR(delays.worst.at(0).start, 310, 1e-6);
  EXPECT_NEAR(delays.worst.at(0).length, 0.05, 1e-9);
  EXPECT_NEAR(delays.timeline.at(310.05 / delays.stretch_seconds).longest[kTimers], 0.05, 1e-9);
}

TEST(Quota, IsFoundAboveTheProcessInEitherVersion) {
  struct Version {
    const char *membership, *folder, *limit, *text, *idle, *throttled;
  };
  for (const Version& version :
       {Version{"0::/pod/app\n", "/sys/fs/cgroup", "cpu.max", "50000 100000\n",
                "nr_periods 0\nnr_throttled 0\nthrottled_usec 0\n",
                "nr_periods 2\nnr_throttled 1\nthrottled_usec 140000\n"},
        Version{"2:cpu,cpuacct:/pod/app\n0::/\n", "/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "50000\n100000\n",
                "nr_periods 0\nnr_throttled 0\nthrottled_time 0\n",
                "nr_periods 2\nnr_throttled 1\nthrottled_time 140000000\n"}}) {
    const FakeRoot root;
    const std::string pod = std::string(version.folder) + "/pod/";
    root.write("/proc/7/cgroup", version.membership);
    root.write(pod + "app/cpu.stat", version.idle);
    root.write(pod + "cpu.stat", version.idle);
    root.write(pod + version.limit, version.text);
    Observations seen;
    seen.limits.cpus = 8;
    DelayLog log(seen.delays);
    Quota quota(cgroup_folders(7, root.path()), seen, log);
    // Two CPUs run until 0.03 s, and are then throttled until 0.1 s.
    for (int step = 0; step <= 10; ++step) {
      if (step == 10) root.write(pod + "cpu.stat", version.throttled);
      quota.look(step * kStep, 2 * kStep * std::min(step, 3), true);
    }
    EXPECT_EQ(seen.limits.quota, 0.5);
    EXPECT_EQ(seen.limits.throttled_periods, 1);
    EXPECT_NEAR(seen.delays.layers[kThrottled].waiting.seconds, 0.07, 1e-9);
  }
}

TEST(Threads, AKernelThatKeepsNoAccountsIsNotTakenForAnIdleThread) {
  EXPECT_EQ(accounts_in("2000000000 500000000 7\n").value_or(Accounts()).waited, 0.5);
  EXPECT_FALSE(accounts_in("0 0 0\n"));
  EXPECT_FALSE(accounts_in(""));
}

// A thread ran a goroutine, scheduled, went to sleep, and waited for a CPU in any of these states.
TEST(MemorySampler, TheDoubtHoldsTheSchedulersTrueTimeWhereverTheThreadWaited) {
  tests::expect_property([](const std::array<std::uint8_t, 7>& amounts) {
    const auto [running, scheduling, falling_asleep, sleeping, waits_running, waits_scheduling, waits_woken] =
        amounts;
    RC_PRE(running + scheduling + falling_asleep > 0);
    ThreadLooks looks;
    const Sample goroutine{{0}};
    looks.awake[goroutine].add(running + waits_running);
    looks.scheduling = scheduling + waits_scheduling;
    looks.awake[{{1}}].add(looks.scheduling);
    looks.asleep[{{2}}].add(1 + falling_asleep + sleeping + waits_woken);
    looks.used = {1.0 * running + scheduling + falling_asleep,
                  1.0 * waits_running + waits_scheduling + waits_woken, 1e5 * falling_asleep};
    Observations seen;
    settle(looks, seen);
    double scheduler = 0;
    for (const auto& [sample, time] : seen.samples) scheduler += sample == goroutine ? 0 : time.seconds;
    RC_ASSERT(std::abs(seen.samples.sum().seconds - looks.used.ran) < 1e-6);
    RC_ASSERT(scheduler - seen.overseen_seconds <= scheduling + falling_asleep + 1e-6);
    RC_ASSERT(scheduler + seen.unseen_seconds >= scheduling + falling_asleep - 1e-6);
    RC_ASSERT(looks.used.waited > 0 || seen.unseen_seconds + seen.overseen_seconds < 1.5 * scheduling + 1e-6);
  });
}

TEST(Tallies, StayBoundedAndKeepEachPartsShare) {
  Tallies<Stack, 20'000> tallies;
  for (std::uint32_t count = 0; count < 50'000; ++count)
    tallies.add({count % 4 == 0 ? 1U : 2U, count * 2654435761U}, 1);
  double first = 0;
  for (const auto& [stack, tally] : tallies) first += stack[0] == 1 ? tally.seconds : 0;
  EXPECT_LT(std::distance(tallies.begin(), tallies.end()), 500);
  EXPECT_EQ(tallies.sum().seconds, 50'000);
  EXPECT_NEAR(first, 12'500, 1000);
}

}  // namespace
}  // namespace profile
