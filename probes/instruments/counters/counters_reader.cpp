#include "probes/instruments/counters/counters_reader.hpp"

namespace instruments {
namespace {

// The kernel changes `lock` whenever it moves the event or its offset. It does so on this CPU, so the
// volatile accesses need no barrier.
bool read_page(const volatile perf_event_mmap_page& page, std::uint64_t& count) {
  std::uint32_t lock = 0;
  do {
    lock = page.lock;
    const std::uint32_t index = page.index;
    if (page.cap_user_rdpmc == 0 || index == 0) return false;
    count = full_count(read_hardware_counter(index - 1), page.pmc_width, page.offset);
  } while (page.lock != lock);
  return true;
}

bool read_in_kernel(const CounterReader& reader, std::uint64_t* counts) {
  constexpr std::size_t kHeader = 3;                     // the number of events and two times
  volatile std::uint64_t reply[kHeader + kMostInGroup];  // volatile, or the copy may become a call of memcpy
  if (read_system_call(reader.leader, const_cast<std::uint64_t*>(reply), sizeof reply) <= 0) return false;
  for (std::size_t event = 0; event < reader.events; ++event) counts[event] = reply[kHeader + event];
  return true;
}

}  // namespace

bool read_counters(const CounterReader& reader, std::uint64_t* counts) {
  if (!reader.in_user_space) return read_in_kernel(reader, counts);
  for (std::size_t event = 0; event < reader.events; ++event) {
    if (!read_page(*reader.pages[event], counts[event])) return false;
  }
  return true;
}

}  // namespace instruments
