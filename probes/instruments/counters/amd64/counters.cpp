#include <sys/syscall.h>

#include "probes/instruments/counters/counters_reader.hpp"

namespace instruments {

void ask_for_user_reads(perf_event_attr& /*attributes*/) {}  // mapping the event's page is enough

std::uint64_t read_hardware_counter(std::uint32_t counter) {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  asm volatile("lfence; rdpmc; lfence" : "=a"(low), "=d"(high) : "c"(counter) : "memory");
  return std::uint64_t{high} << 32 | low;
}

long read_system_call(int descriptor, void* buffer, std::size_t bytes) {
  long result = SYS_read;
  asm volatile("syscall" : "+a"(result) : "D"(descriptor), "S"(buffer), "d"(bytes) : "rcx", "r11", "memory");
  return result;
}

}  // namespace instruments
