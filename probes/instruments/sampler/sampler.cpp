#include "probes/instruments/sampler/sampler.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <mutex>

namespace instruments::sampler {
namespace {

constexpr std::uint64_t kNoBatch = ~std::uint64_t{0};

struct Thread {
  pid_t id = 0;
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
  timer_t timer{};
  bool has_timer = false;
};

// The handler reads `threads` and writes `samples` with no lock, so neither moves while timers run.
std::mutex setup;
std::array<Thread, 4096> threads;
std::size_t thread_count = 0;
std::uint64_t running_period_ns = 0;
std::vector<Sample> samples;
std::atomic<std::size_t> sample_count{0};
std::atomic<std::uint64_t> current_batch{kNoBatch};

std::uintptr_t entry_of(const Interruption& at, const Thread& thread) {
  if (at.sp < thread.low || at.sp >= thread.high) {
    return 0;
  }
  std::uintptr_t entry = at.return_address;
  std::uintptr_t floor = at.sp;
  for (std::uintptr_t frame = at.frame; frame >= floor && frame + 16 <= thread.high && frame % 8 == 0;) {
    const auto* record = reinterpret_cast<const std::uintptr_t*>(frame);
    entry = record[1];
    floor = frame + 16;
    frame = record[0];
  }
  return unsigned_address(entry);
}

void on_timer(int /*signal*/, siginfo_t* info, void* context) {
  const std::uint64_t batch = current_batch.load(std::memory_order_relaxed);
  if (batch == kNoBatch || info->si_code != SI_TIMER) {
    return;
  }
  const std::size_t slot = sample_count.fetch_add(1, std::memory_order_relaxed);
  if (slot < samples.size()) {
    const std::uint64_t index = info->si_value.sival_int;
    const Interruption at = interruption_of(*static_cast<ucontext_t*>(context));
    samples[slot] = {batch, index, at.pc, entry_of(at, threads[index]), at.asleep};
  }
}

int arm(std::size_t index) {
  Thread& thread = threads[index];
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event.sigev_value.sival_int = static_cast<int>(index);
  event._sigev_un._tid = thread.id;
  if (timer_create(CLOCK_MONOTONIC, &event, &thread.timer) != 0) {
    return errno;
  }
  thread.has_timer = true;
  const timespec period{static_cast<time_t>(running_period_ns / 1'000'000'000),
                        static_cast<long>(running_period_ns % 1'000'000'000)};
  const itimerspec schedule{period, period};
  return timer_settime(thread.timer, 0, &schedule, nullptr) == 0 ? 0 : errno;
}

}  // namespace

void add_thread(std::uintptr_t scheduler_stack_low, std::uintptr_t scheduler_stack_high) {
  const std::lock_guard lock(setup);
  threads.at(thread_count) = {gettid(), scheduler_stack_low, scheduler_stack_high};
  if (running_period_ns != 0) {
    arm(thread_count);
  }
  ++thread_count;
}

int start(std::uint64_t period_ns, std::size_t cpus, std::size_t most_samples) {
  struct sigaction action {};
  action.sa_sigaction = on_timer;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(SIGPROF, &action, nullptr);

  const std::lock_guard lock(setup);
  running_period_ns = period_ns * ((thread_count + cpus - 1) / cpus);
  samples.assign(most_samples, {});
  sample_count = 0;
  for (std::size_t index = 0; index < thread_count; ++index) {
    if (const int error = arm(index); error != 0) {
      return error;
    }
  }
  return 0;
}

std::vector<Sample> stop() {
  const std::lock_guard lock(setup);
  running_period_ns = 0;
  for (Thread& thread : threads) {
    if (thread.has_timer) {
      timer_delete(thread.timer);
      thread.has_timer = false;
    }
  }
  return {samples.begin(), samples.begin() + std::min(sample_count.load(), samples.size())};
}

void Watcher::begin(std::size_t batch) { current_batch.store(batch, std::memory_order_relaxed); }
void Watcher::end() { current_batch.store(kNoBatch, std::memory_order_relaxed); }

}  // namespace instruments::sampler
