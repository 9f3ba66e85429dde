// Groups of performance counters, through perf_event_open.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "probes/instruments/counters/counters_events.hpp"
#include "probes/instruments/counters/counters_reader.hpp"

namespace instruments {

// Says why something cannot be counted, and what would fix it.
class CannotCount : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Counted { this_thread, this_and_later_threads };

// Events that are on the PMU together or not at all. Every member may throw CannotCount.
class CounterGroup {
 public:
  CounterGroup(std::span<const Event> events, Counted counted);

  void start() const;
  void stop() const;

  // Throws rather than scale a count that the kernel multiplexed.
  [[nodiscard]] std::vector<std::uint64_t> read() const;

  // The cheaper way for the counted thread to read the group, which must have been started.
  struct TimedReader {
    CounterReader reader;
    bool enters_kernel = true;  // by a system call, or by a trap to the hypervisor
  };
  [[nodiscard]] TimedReader cheapest_reader() const;

 private:
  class OpenEvent {
   public:
    OpenEvent(const Event& event, Counted counted, int leader);
    OpenEvent(OpenEvent&& other) noexcept;
    ~OpenEvent();

    int descriptor = -1;
    perf_event_mmap_page* page = nullptr;
  };

  void control(unsigned long request) const;

  std::vector<OpenEvent> events_;
};

// The calling thread must be pinned to the CPU for these, since they try the events out.

std::optional<std::string> pmu_problem(int cpu);

// Why this event cannot be counted even on its own.
std::optional<std::string> event_problem(const Event& event);

struct CountingPlan {
  std::vector<std::vector<Event>> passes;
  std::map<std::string, std::string> refused;  // the reason, by event name
};
CountingPlan plan_counting(std::span<const Event> events, int cpu);

}  // namespace instruments
