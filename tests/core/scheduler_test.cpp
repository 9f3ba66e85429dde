#include <sched.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "core/scheduler.hpp"
#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

using namespace std::chrono_literals;
using gmp::Chan;
using gmp::go;

TEST(Scheduler, RunsTheNewestGoroutineFirstAndTheRestInOrder) {
  run_in_order([] {
    std::vector<int> order;
    in_parallel(5, [&](int number) { order.push_back(number); });
    EXPECT_EQ(order, (std::vector{4, 0, 1, 2, 3}));
  });
}

TEST(Scheduler, LooksAtTheGlobalQueueEvery61stTick) {
  run_in_order([] {
    gmp::gosched();  // past tick 0
    for (int i = 0; i < 200; ++i) go([] {});
    gmp::gosched();
    const gmp::P* p = gmp::getg()->m->p;
    EXPECT_EQ(p->schedtick, 62);
    EXPECT_FALSE(p->queue.empty());
  });
}

TEST(Scheduler, OverflowsIntoTheGlobalQueueAndRunsEverything) {
  run_in_order([] {
    int ran = 0;
    in_parallel(1000, [&](int /*number*/) { ++ran; });
    EXPECT_EQ(ran, 1000);
    EXPECT_GE(gmp::counts().overflows, 6);
  });
}

TEST(Scheduler, ReusesDeadGoroutinesUnderNewIds) {
  run_in_order([] {
    std::set<std::uint64_t> ids;
    for (int round = 0; round < 20; ++round) {
      in_parallel(100, [&](int /*number*/) { ids.insert(gmp::getg()->id); });
      settle();
    }
    EXPECT_EQ(ids.size(), 2000);
    EXPECT_EQ(gmp::sched->all_g.size(), 101);
  });
}

TEST(Scheduler, ResumesAtOnceWhenAParkIsCalledOff) {
  run_in_order([] {
    bool other_ran = false;
    go([&] { other_ran = true; });
    gmp::gopark([](gmp::G* /*g*/, void* /*argument*/) { return false; }, nullptr, gmp::WaitReason::sleep);
    EXPECT_FALSE(other_ran);
  });
}

// None of them can be preempted, so they all arrive only if each has a thread of its own.
TEST(Scheduler, RunsGoroutinesInParallelByStealing) {
  gmp::Config config;
  config.procs = 4;
  config.preemption = gmp::Preemption::none;
  gmp::run(config, [] {
    std::atomic<int> arrived = 0;
    in_parallel(4, [&](int /*number*/) {
      for (++arrived; arrived < 4;) sched_yield();
    });
    EXPECT_GE(gmp::counts().steals, 3);
  });
}

TEST(Scheduler, TellsOfEachThreadAndPinsItToItsPsCpu) {
  cpu_set_t before;
  sched_getaffinity(0, sizeof before, &before);
  std::atomic<int> threads = 0;
  gmp::Config config;
  config.cpus = {sched_getcpu()};
  config.on_thread_start = [&](gmp::Stack g0) {
    threads += g0.contains(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0))) ? 1 : 100;
  };
  cpu_set_t seen;
  gmp::run(config, [&] { sched_getaffinity(0, sizeof seen, &seen); });
  EXPECT_EQ(threads, 1);
  EXPECT_TRUE(CPU_COUNT(&seen) == 1 && CPU_ISSET(config.cpus[0], &seen));
  sched_getaffinity(0, sizeof seen, &seen);
  EXPECT_TRUE(CPU_EQUAL(&seen, &before));
}

TEST(Scheduler, StopsBusyAndSleepingGoroutinesWhenMainReturns) {
  for (int attempt = 0; attempt < 20; ++attempt) {
    std::atomic<int> started = 0;
    run_on(4, [&] {
      go([&] { ++started, gmp::sleep(std::chrono::nanoseconds::max()), ADD_FAILURE(); });
      go([&] {
        for (++started;;) gmp::stack_check();
      });
      while (started < 2) gmp::gosched();
    });
    EXPECT_EQ(gmp::thread_g(), nullptr);
  }
}

TEST(Scheduler, PassesOnWhatMainThrowsAndRefusesBadSettings) {
  EXPECT_THROW(run_on(2, [] { throw std::out_of_range("main"); }), std::out_of_range);
  EXPECT_THROW(run_on(0, [] {}), std::invalid_argument);
  EXPECT_THROW(run_on(1, [] { run_on(1, [] {}); }), std::logic_error);
}

TEST(SchedulerDeathTest, ReportsADeadlockOnceTheLastTimerHasFired) {
  const auto deadlock = [] {
    go([] { gmp::sleep(5ms), fputs("slept\n", stderr); });
    Chan<int>().receive();
  };
  EXPECT_FATAL(run_on(1, deadlock), "slept\nfatal error: all goroutines are asleep - deadlock!");
  EXPECT_FATAL(run_on(4, deadlock), "slept\nfatal error: all goroutines are asleep - deadlock!");
}

TEST(SchedulerDeathTest, AnUncaughtPanicEndsTheProcess) {
  EXPECT_FATAL(run_on(1, [] { in_parallel(1, [](int /*number*/) { Chan<int>::nil().close(); }); }),
               "panic: close of nil channel");
}

TEST(Timers, NeverWakeEarlyAndWakeEveryone) {
  for (const unsigned procs : {1, 4}) {
    run_on(procs, [] {
      in_parallel(300, [](int number) {
        const std::chrono::nanoseconds length = number * 7919 % 300 * 20us;
        const std::int64_t start = gmp::nanotime();
        gmp::sleep(length);
        EXPECT_GE(gmp::nanotime() - start, length.count());
      });
    });
  }
}

TEST(Timers, KeepTheEarliestOnTop) {
  run_in_order([] {
    std::vector<std::int64_t> deadlines;
    gmp::Timers& timers = gmp::getg()->m->p->timers;
    in_parallel(200, [&](int number) {
      gmp::sleep((1 + number * 7919 % 200) * 50us);
      deadlines.push_back(gmp::getg()->wake_at);
      EXPECT_GE(timers.wake_time(), gmp::getg()->wake_at);
    });
    EXPECT_EQ(deadlines.size(), 200);
    EXPECT_EQ(timers.wake_time(), gmp::kNever);
  });
}

TEST(Timers, AShortSleepInterruptsTheWaitForALongOne) {
  run_on(2, [] {
    go([] { gmp::sleep(1h); });
    while (gmp::sched->last_poll != gmp::kPollingNow) gmp::gosched();
    const std::int64_t start = gmp::nanotime();
    gmp::sleep(1ms);
    EXPECT_GE(gmp::nanotime() - start, 1'000'000);
  });
}

TEST(Timers, FireDespiteYieldLoopsAndChannelTraffic) {
  run_on(1, [] {
    Chan<int> traffic;
    bool woken = false;
    go([&] { gmp::sleep(1ms), woken = true; });
    while (!woken) gmp::gosched();
    go([&] { gmp::sleep(1ms), woken = false; });
    go([&] {
      for (;;) traffic.receive();
    });
    while (woken) traffic.send(1);
    EXPECT_FALSE(woken);
  });
}

TEST(Syscalls, AQuickOneSwitchesNothing) {
  run_in_order([] {
    const std::uint64_t before = gmp::counts().switches;
    EXPECT_EQ(gmp::syscall(SYS_getpid), getpid());
    EXPECT_EQ(gmp::syscall(SYS_close, -1), -EBADF);
    EXPECT_EQ(gmp::counts().switches, before);
  });
}

TEST(Syscalls, BlockedOnesHandTheirPToOtherThreads) {
  constexpr int kReaders = 8;
  const int event = eventfd(0, EFD_SEMAPHORE);
  run_on(1, [&] {
    in_parallel(kReaders + 1, [&](int number) {
      std::uint64_t value = kReaders;
      while (number == kReaders && gmp::counts().handoffs < kReaders) gmp::sleep(100us);
      const long call = number == kReaders ? SYS_write : SYS_read;
      EXPECT_EQ(gmp::syscall(call, event, reinterpret_cast<long>(&value), sizeof value), sizeof value);
    });
    EXPECT_GE(gmp::counts().handoffs, kReaders);
  });
  close(event);
}

}  // namespace
}  // namespace tests
