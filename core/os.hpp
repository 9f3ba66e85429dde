// What the runtime asks of Linux.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/runtime.hpp"

namespace gmp {

using Futex = std::atomic<std::uint32_t>;

// A time on nanotime()'s clock that never comes.
constexpr std::int64_t kNever = INT64_MAX;

// Sleeps while `word` holds `expected`, until `deadline` at most. May return early.
void futex_sleep(Futex& word, std::uint32_t expected, std::int64_t deadline);
void futex_wake(Futex& word);

// Go's usleep. A signal ends it early.
void sleep_thread(std::int64_t ns);

void spin(int turns);
void pin_thread(int cpu);
Stack thread_stack();
std::size_t page_size();

// A wake-up for one sleeper, remembered until it is cleared.
class Note {
 public:
  void wake();
  void clear() { woken_ = 0; }
  void sleep(std::int64_t deadline = kNever);

 private:
  Futex woken_{0};
};

struct IdleWait {
  void (*call)(const void* function, std::int64_t deadline);
  const void* function;
};

// Every wait of an M that has nothing to run: parked, in the poller, or about to steal a runnext. A program
// can wrap it at link time to measure idleness.
extern "C" void gmp_idle_wait(const IdleWait* wait, std::int64_t deadline);

// Calls wait(deadline) through gmp_idle_wait.
template <typename Wait>
void idle_wait(const Wait& wait, std::int64_t deadline = kNever) {
  const IdleWait erased{
      [](const void* function, std::int64_t until) { (*static_cast<const Wait*>(function))(until); }, &wait};
  gmp_idle_wait(&erased, deadline);
}

}  // namespace gmp
