// Records where threads are when a timer's signal reaches them. It needs no privileges and no PMU.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <vector>

namespace instruments {

struct SamplingPlan {
  std::uint64_t period_ns = 0;  // 0 takes no samples
  std::uint64_t most_samples = 0;
  std::uint64_t every_thread = 0;  // else only the one that starts the sampler
  std::uint64_t least_ticks = 0;
};

struct Sample {
  std::uint64_t batch = 0;
  std::uint64_t thread = 0;
  std::uint64_t pc = 0;
  std::uint64_t top = 0;     // the return address, if the function has not built its frame
  std::uint64_t asleep = 0;  // 1 if blocked in a system call
  // The return addresses along the frame pointers, the innermost first, up to a 0. Those of libraries, which
  // lie above 4 GiB, are left out.
  std::array<std::uint32_t, 24> callers{};
};

// There is one sampler in a process.
namespace sampler {

// Makes the calling thread one of those that may be sampled. It must have an alternate signal stack.
void add_thread();

// Returns 0, or the errno of a timer that could not be made.
int start(const SamplingPlan& plan);
std::vector<Sample> stop();

// Samples are kept only between these two calls.
struct Hooks {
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
