#include "probes/instruments/sampler/sampler.hpp"

#include <sys/syscall.h>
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
  timer_t timer{};
  bool has_timer = false;
};

// The handler writes `samples` with no lock, so it does not move while timers run.
std::mutex setup;
std::array<Thread, 4096> threads;
std::size_t thread_count = 0;
SamplingPlan running;
std::vector<Sample> samples;
std::atomic<std::size_t> sample_count{0};
std::atomic<std::uint64_t> current_batch{kNoBatch};

constexpr std::uintptr_t kLeastPage = 4096;

// A frame pointer may be stale, or a library's data. The kernel reads a new signal mask before it looks at
// what to do with it, so its refusal tells whether the page can be read.
bool is_readable(std::uintptr_t address, std::uintptr_t& known_page) {
  if (address / kLeastPage != known_page) {
    const int saved = errno;
    const bool readable =
        syscall(SYS_rt_sigprocmask, -1, address, nullptr, sizeof address) != 0 && errno == EINVAL;
    errno = saved;
    if (!readable) {
      return false;
    }
    known_page = address / kLeastPage;
  }
  return true;
}

[[gnu::no_sanitize_address]] void find_callers(const Interruption& at, Sample& sample) {
  std::uintptr_t page = at.sp / kLeastPage;
  std::uintptr_t frame = at.frame;
  std::size_t kept = 0;
  for (std::size_t depth = 0; depth < sample.callers.size() && frame != 0 && frame % 8 == 0 &&
                              is_readable(frame, page) && is_readable(frame + 8, page);
       ++depth) {
    const auto* record = reinterpret_cast<const std::uintptr_t*>(frame);
    if (const std::uintptr_t caller = unsigned_address(record[1]); caller >> 32 == 0) {
      sample.callers[kept++] = caller;
    }
    frame = record[0];
  }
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
    samples[slot] = {batch, index, at.pc, unsigned_address(at.return_address), at.asleep ? 1U : 0U};
    find_callers(at, samples[slot]);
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
  const timespec period{static_cast<time_t>(running.period_ns / 1'000'000'000),
                        static_cast<long>(running.period_ns % 1'000'000'000)};
  const itimerspec schedule{period, period};
  return timer_settime(thread.timer, 0, &schedule, nullptr) == 0 ? 0 : errno;
}

}  // namespace

void add_thread() {
  const std::lock_guard lock(setup);
  threads.at(thread_count) = {gettid()};
  if (running.every_thread != 0) {
    arm(thread_count);
  }
  ++thread_count;
}

int start(const SamplingPlan& plan) {
  if (plan.period_ns == 0) {
    return 0;
  }
  struct sigaction action {};
  action.sa_sigaction = on_timer;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(SIGPROF, &action, nullptr);

  const std::lock_guard lock(setup);
  running = plan;
  samples.assign(plan.most_samples, {});
  sample_count = 0;
  for (std::size_t index = 0; index < thread_count; ++index) {
    if (plan.every_thread == 0 && threads[index].id != gettid()) {
      continue;
    }
    if (const int error = arm(index); error != 0) {
      return error;
    }
  }
  return 0;
}

std::vector<Sample> stop() {
  const std::lock_guard lock(setup);
  running = {};
  for (Thread& thread : threads) {
    if (thread.has_timer) {
      timer_delete(thread.timer);
      thread.has_timer = false;
    }
  }
  return {samples.begin(), samples.begin() + std::min(sample_count.load(), samples.size())};
}

void Hooks::begin(std::size_t batch) { current_batch.store(batch, std::memory_order_relaxed); }
void Hooks::end() { current_batch.store(kNoBatch, std::memory_order_relaxed); }

}  // namespace instruments::sampler
