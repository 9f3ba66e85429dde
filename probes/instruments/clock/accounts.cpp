#include "probes/instruments/clock/accounts.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

namespace instruments {
namespace {

std::vector<int> covered_cpus;

std::uint64_t ns_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000ULL + time.tv_nsec;
}

std::vector<pid_t> all_threads() {
  std::vector<pid_t> threads;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    threads.push_back(std::stoi(entry.path().filename()));
  }
  return threads.empty() ? std::vector{gettid()} : threads;
}

// The process's own clock lags by up to a tick for threads on other CPUs. A thread's clock does not.
std::uint64_t cpu_ns_of(const std::vector<pid_t>& threads) {
  constexpr unsigned kThreadSchedClock = 6;  // CPUCLOCK_PERTHREAD_MASK | CPUCLOCK_SCHED
  std::uint64_t sum = 0;
  for (const unsigned thread : threads)
    sum += ns_of(static_cast<clockid_t>(~thread << 3 | kThreadSchedClock));
  return sum;
}

std::uint64_t idle_ticks() {
  std::ifstream stat("/proc/stat");
  std::string line;
  std::getline(stat, line);  // the sum over all CPUs
  std::uint64_t sum = 0;

  int cpu = 0;
  unsigned long idle = 0;
  unsigned long in_io = 0;
  while (std::getline(stat, line) &&
         std::sscanf(line.c_str(), "cpu%d %*u %*u %*u %lu %lu", &cpu, &idle, &in_io) == 3) {
    if (std::ranges::count(covered_cpus, cpu) != 0) sum += idle + in_io;
  }
  return sum;
}

std::uint64_t sleeps(int whose) {
  rusage usage{};
  getrusage(whose, &usage);
  return usage.ru_nvcsw;
}

// A thread that ends takes its sums with it.
std::uint64_t rise(std::uint64_t before, std::uint64_t after) { return after - std::min(before, after); }

}  // namespace

void Accounts::cover(std::vector<int> cpus) { covered_cpus = std::move(cpus); }

Accounts::Accounts()
    : threads_(all_threads()),
      idle_ticks_(idle_ticks()),
      all_sleeps_(sleeps(RUSAGE_SELF)),
      thread_(gettid()),
      sleeps_(sleeps(RUSAGE_THREAD)),
      cpu_ns_(cpu_ns_of(threads_)),
      wall_ns_(ns_of(CLOCK_MONOTONIC_RAW)) {}

Stretch Accounts::close() const {
  Stretch stretch;
  stretch.wall_ns = ns_of(CLOCK_MONOTONIC_RAW) - wall_ns_;
  stretch.cpu_ns = rise(cpu_ns_, cpu_ns_of(threads_));
  stretch.slept = gettid() != thread_ || sleeps(RUSAGE_THREAD) != sleeps_ ? 1 : 0;
  stretch.sleeps = sleeps(RUSAGE_SELF) - all_sleeps_;

  std::vector<pid_t> threads = all_threads();
  std::erase_if(threads, [&](pid_t thread) { return std::ranges::count(threads_, thread) != 0; });
  stretch.cpu_ns += cpu_ns_of(threads);

  stretch.idle_ns = rise(idle_ticks_, idle_ticks()) * kIdleStepNs;
  return stretch;
}

}  // namespace instruments
