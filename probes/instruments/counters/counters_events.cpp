#include "probes/instruments/counters/counters_events.hpp"  // before libpfm4, which has its own copy of the kernel's types

#include <fmt/format.h>
#include <perfmon/pfmlib_perf_event.h>
#include <strings.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <stdexcept>

#include "probes/instruments/counters/counters_rules.hpp"

namespace instruments {
namespace {

void initialize() {
  static const int outcome = pfm_initialize();
  static_cast<void>(outcome);  // a failure shows in the calls that follow
}

pfm_pmu_info_t pmu_info(pfm_pmu_t pmu) {
  pfm_pmu_info_t info{};
  info.size = sizeof info;
  pfm_get_pmu_info(pmu, &info);
  return info;
}

pfm_event_info_t event_info(int index) {
  pfm_event_info_t info{};
  info.size = sizeof info;
  pfm_get_event_info(index, PFM_OS_PERF_EVENT, &info);
  return info;
}

// libpfm4 has "CYCLES" for the perf tool's "cycles", beside the kernel's PERF_COUNT_HW_CPU_CYCLES.
bool is_perf_alias(const std::string& name, pfm_pmu_t pmu) {
  return pmu == PFM_PMU_PERF_EVENT && name.find('_') == std::string::npos;
}

std::string perf_spelling(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  for (const std::string_view prefix : {"L1-", "LLC-", "dTLB-", "iTLB-"}) {
    if (strncasecmp(name.c_str(), prefix.data(), prefix.size()) == 0) name.replace(0, prefix.size(), prefix);
  }
  return name;
}

// libpfm4 describes these only by the name of the kernel's constant. Their other spellings are not listed.
std::optional<std::string_view> generic_summary(const std::string& name, std::string_view description) {
  static const std::map<std::string, std::string_view> summaries = {
      {"cycles", "core cycles"},
      {"ref-cycles", "cycles at a fixed reference rate"},
      {"bus-cycles", "bus cycles"},
      {"instructions", "instructions retired"},
      {"branches", "branch instructions"},
      {"branch-misses", "mispredicted branches"},
      {"cache-references", "accesses to a cache, usually the last level"},
      {"cache-misses", "misses in that cache"},
      {"stalled-cycles-frontend", "cycles in which no instruction was issued"},
      {"stalled-cycles-backend", "cycles in which no instruction could retire"},
      {"cpu-clock", "ns on a CPU, by that CPU's timer"},
      {"task-clock", "ns on a CPU, by the scheduler's clock"},
      {"page-faults", "page faults"},
      {"minor-faults", "page faults that needed no disk"},
      {"major-faults", "page faults that waited for the disk"},
      {"context-switches", "switches of thread in the kernel"},
      {"cgroup-switches", "those that went to another cgroup"},
      {"cpu-migrations", "moves of a thread to another CPU"}};
  if (!description.starts_with("PERF_COUNT_")) return description;
  const auto found = summaries.find(name);
  return found == summaries.end() ? std::nullopt : std::optional(found->second);
}

// Left alone, such an event binds to the first kind of core. A model's own event is not moved, since its code
// means something else on another kind.
void aim_at_pmu(perf_event_attr& attributes, pfm_pmu_t source, std::uint32_t type) {
  if (attributes.type == PERF_TYPE_HARDWARE || attributes.type == PERF_TYPE_HW_CACHE) {
    attributes.config |= std::uint64_t{type} << PERF_PMU_TYPE_SHIFT;
  } else if (source == PFM_PMU_PERF_EVENT_RAW) {
    attributes.type = type;
  }
}

}  // namespace

bool kernel_has_events() {
  initialize();
  return pmu_info(PFM_PMU_PERF_EVENT).is_present != 0;
}

Event encode_event(const std::string& name, int cpu) {
  initialize();
  Event event{.name = name};
  perf_event_attr& attributes = event.attributes;
  attributes.size = sizeof attributes;
  pfm_perf_encode_arg_t encoding{};
  encoding.size = sizeof encoding;
  encoding.attr = &attributes;
  if (const int error = pfm_get_os_event_encoding(name.c_str(), PFM_PLM3, PFM_OS_PERF_EVENT, &encoding)) {
    throw std::invalid_argument(
        fmt::format("unknown event '{}' ({}); `gmpbench list` shows this CPU's", name, pfm_strerror(error)));
  }

  const pfm_pmu_t source = event_info(encoding.idx).pmu;
  if (is_perf_alias(name, source)) event.name = perf_spelling(name);
  if (const auto type = hybrid_pmu_type("", cpu)) aim_at_pmu(attributes, source, *type);
  // With the kernel left out, these would open and then read 0.
  if (attributes.type == PERF_TYPE_TRACEPOINT || event.is_software(PERF_COUNT_SW_CONTEXT_SWITCHES) ||
      event.is_software(PERF_COUNT_SW_CPU_MIGRATIONS) || event.is_software(PERF_COUNT_SW_CGROUP_SWITCHES)) {
    attributes.exclude_kernel = 0;
  }
  return event;
}

std::vector<EventName> event_names() {
  initialize();
  std::vector<EventName> names;
  for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; ++id) {
    const pfm_pmu_info_t pmu = pmu_info(static_cast<pfm_pmu_t>(id));
    const bool generic = pmu.pmu == PFM_PMU_PERF_EVENT;
    if (pmu.is_present == 0 || (pmu.type != PFM_PMU_TYPE_CORE && !generic)) continue;
    for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
      const pfm_event_info_t event = event_info(index);
      if (!generic) {
        names.push_back({event.name, pmu.name, event.desc, false});
      } else if (is_perf_alias(event.name, pmu.pmu) && event.equiv != nullptr) {
        const std::string name = perf_spelling(event.name);
        if (const auto summary = generic_summary(name, event.desc)) {
          names.push_back({name, pmu.name, std::string(*summary), true});
        }
      }
    }
  }
  return names;
}

}  // namespace instruments
