#include "probes/instruments/counters/counters.hpp"

#include <linux/capability.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <utility>

#include "probes/instruments/counters/counters_rules.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/machine/machine_files.hpp"

namespace instruments {
namespace {

using std::chrono::nanoseconds;

// A fenced read takes under 100 ns, and a trip to the hypervisor and back several times this.
constexpr nanoseconds kSlowestUntrappedRead{250};

bool has_pmu() {
  std::error_code ignored;
  return std::ranges::any_of(std::filesystem::directory_iterator("/sys/bus/event_source/devices", ignored),
                             [&](const auto& pmu) {
                               return pmu.path().filename() == "cpu" || exists(pmu.path() / "cpus", ignored);
                             });
}

// In a user namespace the capability is there but does not count, and only the first one maps every user.
bool is_privileged() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3, .pid = 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  return syscall(SYS_capget, &header, sets.data()) == 0 &&
         (sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN)) != 0 &&
         first_line("/proc/self/uid_map").value_or(" 4294967295").ends_with(" 4294967295");
}

std::string explain_error(int error, bool counts_kernel) {
  const auto facts = machine_facts(0);
  return explain({.error = error,
                  .paranoid = number_in("/proc/sys/kernel/perf_event_paranoid"),
                  .privileged = is_privileged(),
                  .seccomp = number_in("/proc/self/status", "Seccomp:").value_or(0) != 0,
                  .user_mode_emulation = user_mode_emulation(),
                  .virtual_machine = (facts.contains("hypervisor") && facts.at("hypervisor") != "none") ||
                                     emulation().has_value(),
                  .has_pmu = has_pmu(),
                  .counts_kernel = counts_kernel});
}

std::optional<nanoseconds> cost_of(const CounterReader& reader) {
  constexpr int kTrials = 8;
  constexpr int kReads = 16;
  std::array<std::uint64_t, kMostInGroup> counts{};
  auto least = nanoseconds::max();
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    for (int read = 0; read < kReads; ++read) {
      if (!read_counters(reader, counts.data())) return std::nullopt;
    }
    least = std::min<nanoseconds>(least, std::chrono::steady_clock::now() - start);
  }
  return least / kReads;
}

// A group can open and yet never run, as when the NMI watchdog holds a counter.
std::vector<std::uint64_t> try_out(std::span<const Event> events) {
  const CounterGroup group(events, Counted::this_and_later_threads);
  group.start();
  for (int turn = 0; turn < 1000; ++turn) asm volatile("");
  return group.read();
}

}  // namespace

CounterGroup::OpenEvent::OpenEvent(const Event& event, Counted counted, int leader) {
  const bool user_reads = counted == Counted::this_thread && event.needs_pmu();
  perf_event_attr attributes = event.attributes;
  attributes.disabled = leader == -1;
  attributes.inherit = counted == Counted::this_and_later_threads;
  attributes.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  if (user_reads) ask_for_user_reads(attributes);
  descriptor =
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC));
  if (descriptor == -1) throw CannotCount(explain_error(errno, attributes.exclude_kernel == 0));
  if (!user_reads) return;
  void* mapped = mmap(nullptr, getpagesize(), PROT_READ, MAP_SHARED, descriptor, 0);
  if (mapped != MAP_FAILED) page = static_cast<perf_event_mmap_page*>(mapped);
}

CounterGroup::OpenEvent::OpenEvent(OpenEvent&& other) noexcept
    : descriptor(std::exchange(other.descriptor, -1)), page(std::exchange(other.page, nullptr)) {}

CounterGroup::OpenEvent::~OpenEvent() {
  if (page != nullptr) munmap(page, getpagesize());
  if (descriptor != -1) close(descriptor);
}

CounterGroup::CounterGroup(std::span<const Event> events, Counted counted) {
  if (events.empty() || events.size() > kMostInGroup) throw CannotCount("a group has 1 to 8 events");
  for (const Event& event : events) {
    events_.emplace_back(event, counted, events_.empty() ? -1 : events_.front().descriptor);
  }
}

void CounterGroup::control(unsigned long request) const {
  if (ioctl(events_.front().descriptor, request, 0) != 0) throw CannotCount(explain_error(errno, false));
}

void CounterGroup::start() const { control(PERF_EVENT_IOC_ENABLE); }

void CounterGroup::stop() const { control(PERF_EVENT_IOC_DISABLE); }

std::vector<std::uint64_t> CounterGroup::read() const {
  std::array<std::uint64_t, 2 * kMostInGroup> reply{};
  ssize_t bytes = 0;
  // ECHILD means that a thread is just starting or ending, and has only part of the group.
  for (int attempt = 0; attempt < 1000; ++attempt) {
    bytes = ::read(events_.front().descriptor, reply.data(), sizeof reply);
    if (bytes != -1 || errno != ECHILD) break;
    sched_yield();
  }
  if (bytes == -1) throw CannotCount(explain_error(errno, false));
  if (auto counts = whole_counts(std::span(reply).first(bytes / sizeof reply[0]))) return *counts;
  throw CannotCount(
      "the event was off the PMU for some of the time; stop other profilers, and pin to one kind of core");
}

CounterGroup::TimedReader CounterGroup::cheapest_reader() const {
  const CounterReader in_kernel{.leader = events_.front().descriptor, .events = events_.size()};
  CounterReader in_user_space = in_kernel;
  in_user_space.in_user_space = true;
  for (std::size_t event = 0; event < events_.size(); ++event) {
    if (events_[event].page == nullptr) return {in_kernel};
    in_user_space.pages[event] = events_[event].page;
  }
  const auto cost = cost_of(in_user_space);
  if (!cost || cost > cost_of(in_kernel)) return {in_kernel};
  return {in_user_space, *cost / events_.size() > kSlowestUntrappedRead};
}

std::optional<std::string> pmu_problem(int cpu) {
  if (!kernel_has_events()) return explain_error(ENOSYS, false);
  try {
    const std::array events{encode_event("instructions", cpu)};
    if (try_out(events).front() > 0) return std::nullopt;
    return "the PMU counts no instructions, so the hypervisor only pretends to have one";
  } catch (const CannotCount& error) {
    return error.what();
  }
}

std::optional<std::string> event_problem(const Event& event) {
  try {
    try_out({&event, 1});
    return std::nullopt;
  } catch (const CannotCount& error) {
    return error.what();
  }
}

CountingPlan plan_counting(std::span<const Event> events, int cpu) {
  CountingPlan plan;
  const auto no_pmu = std::ranges::any_of(events, &Event::needs_pmu) ? pmu_problem(cpu) : std::nullopt;
  std::vector<Event> countable;
  for (const Event& event : events) {
    if (const auto problem = event.needs_pmu() && no_pmu ? no_pmu : event_problem(event)) {
      plan.refused[event.name] = *problem;
    } else {
      countable.push_back(event);
    }
  }

  const auto events_of = [&](const Pass& pass) {
    std::vector<Event> group;
    for (const std::size_t event : pass) group.push_back(countable[event]);
    return group;
  };
  const auto fits = [&](const Pass& pass) {
    // A software event would keep the whole group from being read in user space.
    if (countable[pass.front()].needs_pmu() != countable[pass.back()].needs_pmu()) return false;
    try {
      try_out(events_of(pass));
      return true;
    } catch (const CannotCount&) {
      return false;
    }
  };
  for (const Pass& pass : plan_passes(countable.size(), fits)) plan.passes.push_back(events_of(pass));
  return plan;
}

}  // namespace instruments
