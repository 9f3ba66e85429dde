#include "core/os.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "core/fatal.hpp"

namespace gmp {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

timespec to_timespec(std::int64_t ns) { return {ns / kSecond, ns % kSecond}; }

}  // namespace

[[gnu::noinline]] std::int64_t nanotime() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

void futex_sleep(Futex& word, std::uint32_t expected, std::int64_t deadline) {
  const timespec until = to_timespec(deadline);
  ::syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == kNever ? nullptr : &until,
            nullptr, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(Futex& word) { ::syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

void sleep_thread(std::int64_t ns) {
  const timespec duration = to_timespec(ns);
  raw_syscall(SYS_nanosleep, reinterpret_cast<long>(&duration));
}

void spin(int turns) {
  for (int turn = 0; turn < turns; ++turn) cpu_relax();
}

void pin_thread(int cpu) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);
  if (sched_setaffinity(0, sizeof set, &set) != 0) fatal("cannot move a thread to the CPU chosen for its P");
}

Stack thread_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    fatal("cannot find the bounds of a thread's stack");
  void* low = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(low), reinterpret_cast<std::uintptr_t>(low) + size};
}

std::size_t page_size() { return sysconf(_SC_PAGESIZE); }

void Note::wake() {
  if (woken_.exchange(1) == 0) futex_wake(woken_);
}

void Note::sleep(std::int64_t deadline) {
  while (woken_ == 0 && (deadline == kNever || nanotime() < deadline)) futex_sleep(woken_, 0, deadline);
}

}  // namespace gmp
