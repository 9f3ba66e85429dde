// Records where threads are when a timer's signal reaches them. It needs no privileges and no PMU.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <vector>

namespace instruments {

struct Sample {
  std::uint64_t batch = 0;
  std::uint64_t thread = 0;
  std::uint64_t pc = 0;
  // The outermost return address on the scheduler's stack, which tells how that stack was entered. It is 0 on
  // any other stack.
  std::uint64_t entry = 0;
  std::uint64_t asleep = 0;  // 1 if blocked in a system call
};

// There is one sampler in a process.
namespace sampler {

// Makes the calling thread one of those sampled. It must have an alternate signal stack.
void add_thread(std::uintptr_t scheduler_stack_low, std::uintptr_t scheduler_stack_high);

// `period_ns` is for one thread on each CPU; more threads are sampled less often. Returns 0, or the errno of
// a timer that could not be made.
int start(std::uint64_t period_ns, std::size_t cpus, std::size_t most_samples);
std::vector<Sample> stop();

// Samples are kept only between these two calls.
struct Watcher {
  static void begin(std::size_t batch);
  static void end();
};

}  // namespace sampler

// The registers of an interrupted thread. Each architecture has its own file for this.
struct Interruption {
  std::uintptr_t pc = 0;
  std::uintptr_t sp = 0;
  std::uintptr_t frame = 0;
  std::uintptr_t return_address = 0;  // right only before the function has built its frame
  bool asleep = false;
};
Interruption interruption_of(const ucontext_t& context);

// The address without the signature that pointer authentication may have put in it.
constexpr std::uintptr_t unsigned_address(std::uintptr_t address) { return address & ((1ULL << 48) - 1); }

}  // namespace instruments
