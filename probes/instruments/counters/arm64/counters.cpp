#include <sys/syscall.h>

#include <array>
#include <utility>

#include "probes/instruments/counters/counters_reader.hpp"

namespace instruments {
namespace {

constexpr int kCycleCounter = 31;
constexpr int kInstructionCounter = 32;  // Armv9.4's PMICNTR_EL0, which older assemblers know only by number

// The counter's number is part of the instruction, so each has its own function.
template <int kCounter>
std::uint64_t read_counter() {
  std::uint64_t bits = 0;
  if constexpr (kCounter == kCycleCounter) {
    asm volatile("isb; mrs %0, pmccntr_el0; isb" : "=r"(bits) : : "memory");
  } else if constexpr (kCounter == kInstructionCounter) {
    asm volatile("isb; mrs %0, s3_3_c9_c4_0; isb" : "=r"(bits) : : "memory");
  } else {
    asm volatile("isb; mrs %0, pmevcntr%c1_el0; isb" : "=r"(bits) : "i"(kCounter) : "memory");
  }
  return bits;
}

template <int... kCounters>
constexpr auto readers(std::integer_sequence<int, kCounters...> /*counters*/) {
  return std::array{read_counter<kCounters>...};
}

constexpr auto kReaders = readers(std::make_integer_sequence<int, kInstructionCounter + 1>());

}  // namespace

void ask_for_user_reads(perf_event_attr& attributes) {
  constexpr std::uint64_t kUserAccess = 1 << 1;  // the PMU's "rdpmc" format bit
  attributes.config1 |= kUserAccess;
}

std::uint64_t read_hardware_counter(std::uint32_t counter) { return kReaders[counter](); }

long read_system_call(int descriptor, void* buffer, std::size_t bytes) {
  register long x0 asm("x0") = descriptor;
  register void* x1 asm("x1") = buffer;
  register std::size_t x2 asm("x2") = bytes;
  register long x8 asm("x8") = SYS_read;
  asm volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
  return x0;
}

}  // namespace instruments
