// Event names, and what libpfm4 makes of them.
#pragma once

#include <linux/perf_event.h>

#include <string>
#include <vector>

namespace instruments {

struct Event {
  std::string name;
  perf_event_attr attributes{};

  [[nodiscard]] bool needs_pmu() const {
    return attributes.type != PERF_TYPE_SOFTWARE && attributes.type != PERF_TYPE_TRACEPOINT;
  }
  [[nodiscard]] bool is_software(perf_sw_ids id) const {
    return attributes.type == PERF_TYPE_SOFTWARE && attributes.config == id;
  }
  [[nodiscard]] bool is_hardware(perf_hw_id id) const {
    return attributes.type == PERF_TYPE_HARDWARE && (attributes.config & PERF_HW_EVENT_MASK) == id;
  }
  [[nodiscard]] bool is_clock() const {
    return is_software(PERF_COUNT_SW_CPU_CLOCK) || is_software(PERF_COUNT_SW_TASK_CLOCK);
  }
  // Whether the count follows from the code that runs, whatever the state of the caches and predictors.
  [[nodiscard]] bool is_architectural() const {
    return needs_pmu()
               ? is_hardware(PERF_COUNT_HW_INSTRUCTIONS) || is_hardware(PERF_COUNT_HW_BRANCH_INSTRUCTIONS)
               : !is_clock();
  }
};

struct EventName {
  std::string name;
  std::string pmu;
  std::string summary;
  bool generic = false;  // one of the kernel's names, which exist whether or not the CPU can count them
};

// False where the kernel has no perf events. libpfm4 then knows no generic names, not even "cycles".
bool kernel_has_events();

// The event as counted on this CPU, in user space unless it only happens in the kernel. A generic name comes
// back as perf spells it. Throws std::invalid_argument for a name that libpfm4 does not know.
Event encode_event(const std::string& name, int cpu);

std::vector<EventName> event_names();

}  // namespace instruments
