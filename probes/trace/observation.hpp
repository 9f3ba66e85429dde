// What the trace worker saw of one switch. It is all 64-bit numbers, so that it can be printed as one record.
#pragma once

#include <array>
#include <cstdint>

namespace trace {

// The first few of a list, and its whole length.
struct Excerpt {
  std::uint64_t length = 0;
  std::array<std::uint64_t, 16> first{};

  void add(std::uint64_t item) {
    if (length < first.size()) first[length] = item;
    ++length;
  }
};

struct Registers {
  std::uint64_t sp = 0;
  std::uint64_t bp = 0;
  std::uint64_t lr = 0;
  std::uint64_t pc = 0;
};

struct Goroutine {
  std::uint64_t id = 0;
  std::uint64_t stack_low = 0;
  std::uint64_t stack_high = 0;
  std::uint64_t started = 0;  // 0 if it has yet to run its first instruction
  Registers gobuf;
  Excerpt backtrace;
};

// Where the next goroutine was when g0 was entered.
enum class Source : std::uint64_t { runnext, ring, global_queue, itself, another_p, timer, waiting };

struct Observation {
  Goroutine leaving;
  std::uint64_t wait_reason = 0;
  std::uint64_t preempt_requested = 0;

  std::uint64_t callback = 0;
  std::uint64_t g0_low = 0;
  std::uint64_t g0_high = 0;
  std::uint64_t g0_sp = 0;

  std::uint64_t has_p = 0;
  std::uint64_t p = 0;
  std::uint64_t schedtick = 0;
  Excerpt runnext;
  Excerpt ring;
  Excerpt global_queue;

  Source source = Source::waiting;
  Goroutine next;
  Registers restored;  // in the CPU, at gogo's jump
};

using ObservationWords = std::array<std::uint64_t, sizeof(Observation) / sizeof(std::uint64_t)>;

}  // namespace trace
