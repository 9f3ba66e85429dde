#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>

#include "core/lock.hpp"
#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

using gmp::go;

// Runs `hog` on the only P, where nothing else can set its flag unless it is preempted.
gmp::Counts stop_hog(void (*hog)(const volatile bool& stop)) {
  gmp::Counts counts;
  run_on(1, [&] {
    volatile bool stop = false;
    go([&] { stop = true; });
    hog(stop);
    counts = gmp::counts();
  });
  return counts;
}

GMP_PREEMPTIBLE void loop_without_calls(const volatile bool& stop) {
  while (!stop) continue;
}

GMP_PREEMPTIBLE void signal_from_safe_point() { gmp::raw_syscall(SYS_tgkill, getpid(), gettid(), SIGURG); }

TEST(Preemption, StopsALoopWithCalls) {
  const gmp::Counts counts = stop_hog([](const volatile bool& stop) {
    while (!stop) gmp::stack_check();
  });
  EXPECT_GE(counts.call_preemptions, 1);
  EXPECT_EQ(counts.signal_preemptions, 0);
}

TEST(Preemption, StopsALoopWithoutCalls) {
  if (!gmp::signal_preemption_works()) GTEST_SKIP();
  EXPECT_GE(stop_hog(loop_without_calls).signal_preemptions, 1);
}

TEST(Preemption, StopsALoopOfShortSystemCalls) {
  const gmp::Counts counts = stop_hog([](const volatile bool& stop) {
    while (!stop) {
      gmp::syscall(SYS_getpid);
      gmp::stack_check();
    }
  });
  EXPECT_GE(counts.call_preemptions + counts.handoffs, 1);
}

TEST(Preemption, LetsOthersRunBehindAPairThatSharesATimeSlice) {
  run_on(1, [] {
    gmp::Chan<int> pair;
    bool stop = false;
    go([&] { stop = true; });
    go([&] {
      for (;;) pair.receive();
    });
    while (!stop) pair.send(1);
    EXPECT_GE(gmp::counts().call_preemptions, 1);
  });
}

TEST(Preemption, WithoutSysmonSuchAPairStarvesTheRing) {
  run_in_order([] {
    gmp::Chan<int> pair;
    bool ran = false;
    go([&] { ran = true; });
    go([&] {
      for (;;) pair.receive();
    });
    for (int i = 0; i < 10'000; ++i) pair.send(i);
    EXPECT_FALSE(ran);
  });
}

TEST(Preemption, WaitsUntilARuntimeLockIsReleased) {
  run_in_order([] {
    gmp::Lock lock;
    lock.lock();
    gmp::request_preemption();
    gmp::stack_check();
    signal_from_safe_point();
    lock.unlock();
    EXPECT_EQ(gmp::counts().call_preemptions + gmp::counts().signal_preemptions, 0);
    gmp::stack_check();
    EXPECT_EQ(gmp::counts().call_preemptions, 1);
  });
}

TEST(Preemption, ASignalActsOnlyWhenAskedForAndAtASafePoint) {
  if (!gmp::signal_preemption_works()) GTEST_SKIP();
  run_in_order([] {
    signal_from_safe_point();
    gmp::request_preemption();
    raise(SIGURG);
    EXPECT_EQ(gmp::counts().signal_preemptions, 0);
    signal_from_safe_point();
    EXPECT_EQ(gmp::counts().signal_preemptions, 1);
  });
}

}  // namespace
}  // namespace tests
