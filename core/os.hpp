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

// Every wait of an M that has nothing to run. A program can wrap it at link time to measure idleness.
extern "C" void gmp_idle_wait(Note* note, std::int64_t deadline);

}  // namespace gmp
