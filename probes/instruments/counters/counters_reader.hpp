// Reads a running group of counters from anywhere, even the middle of a switch: it uses no vector register,
// no library and little stack, and takes the same path each time.
#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <cstdint>

namespace instruments {

inline constexpr std::size_t kMostInGroup = 8;

struct CounterReader {
  int leader = -1;
  std::size_t events = 0;
  bool in_user_space = false;  // through `pages`, which hold only for the thread that is counted
  const volatile perf_event_mmap_page* pages[kMostInGroup] = {};
};

// False if the group is not on the PMU.
bool read_counters(const CounterReader& reader, std::uint64_t* counts);

// A count, from the `width` bits of a hardware counter and the kernel's offset.
constexpr std::uint64_t full_count(std::uint64_t bits, unsigned width, std::int64_t offset) {
  const unsigned unused = 64 - width;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused) +
         static_cast<std::uint64_t>(offset);
}

// Each architecture has these.
void ask_for_user_reads(perf_event_attr& attributes);
std::uint64_t read_hardware_counter(std::uint32_t counter);
long read_system_call(int descriptor, void* buffer, std::size_t bytes);

}  // namespace instruments
