#include "probes/instruments/counters/counters_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "probes/instruments/machine/machine_files.hpp"

namespace instruments {
namespace {

std::string explain_permission(const Refusal& refusal) {
  const int needed = refusal.counts_kernel ? 1 : 2;
  const bool too_strict = refusal.paranoid > needed && !refusal.privileged;
  // The setting answers EACCES. A filter, which comes first, answers EPERM as a rule.
  if (refusal.seccomp && (refusal.error != EACCES || !too_strict)) {
    return "a seccomp filter refuses perf_event_open; in Docker, add --cap-add PERFMON";
  }
  if (too_strict) {
    return fmt::format("kernel.perf_event_paranoid is {}; run `sudo sysctl kernel.perf_event_paranoid={}`",
                       *refusal.paranoid, needed);
  }
  return "a security policy (SELinux, AppArmor or lockdown) refuses perf_event_open";
}

}  // namespace

std::vector<Pass> plan_passes(std::size_t events, const std::function<bool(const Pass&)>& fits) {
  std::vector<Pass> passes;
  for (std::size_t event = 0; event < events; ++event) {
    const auto room = std::ranges::find_if(passes, [&](Pass pass) {
      pass.push_back(event);
      return fits(pass);
    });
    (room == passes.end() ? passes.emplace_back() : *room).push_back(event);
  }
  return passes;
}

std::optional<std::vector<std::uint64_t>> whole_counts(std::span<const std::uint64_t> reply) {
  enum : std::size_t { kEvents, kTimeEnabled, kTimeRunning, kCounts };
  if (reply.size() < kCounts || reply.size() - kCounts != reply[kEvents]) return std::nullopt;
  if (reply[kTimeRunning] < reply[kTimeEnabled]) return std::nullopt;
  return std::vector(reply.begin() + kCounts, reply.end());
}

std::optional<std::uint32_t> hybrid_pmu_type(const std::string& root, int cpu) {
  std::optional<std::uint32_t> type;
  int kinds = 0;
  std::error_code ignored;
  for (const auto& pmu :
       std::filesystem::directory_iterator(root + "/sys/bus/event_source/devices", ignored)) {
    const auto list = first_line(pmu.path() / "cpus");  // only the PMUs of cores have this file
    if (!list) continue;
    ++kinds;
    if (std::ranges::count(parse_cpu_list(*list), cpu) > 0) type = number_in(pmu.path() / "type");
  }
  return kinds > 1 ? type : std::nullopt;
}

std::string explain(const Refusal& refusal) {
  if (refusal.user_mode_emulation) return "qemu-user has no performance counters; run on real hardware";
  if (!refusal.paranoid) return "this kernel has no perf events (CONFIG_PERF_EVENTS)";
  if (refusal.error == EACCES || refusal.error == EPERM || refusal.error == ENOSYS) {
    return explain_permission(refusal);
  }
  if (refusal.error == ENOENT || refusal.error == EOPNOTSUPP || refusal.error == ENODEV ||
      refusal.error == EINVAL) {
    if (refusal.has_pmu) return "this CPU's PMU cannot count that event; `gmpbench list` shows those it can";
    return refusal.virtual_machine
               ? "this virtual machine has no PMU; use a bare-metal instance, or one that passes it through"
               : "the kernel found no PMU; `dmesg | grep -i pmu` may say why";
  }
  return "perf_event_open failed: " + std::generic_category().message(refusal.error);
}

std::optional<std::array<double, kBorders>> net_counts(const BorderSums& measured,
                                                       const BorderSums& control) {
  if (std::ranges::count(measured.kept, 0) + std::ranges::count(control.kept, 0) > 0) return std::nullopt;
  const auto mean = [](const BorderSums& sums, std::size_t border) {
    return static_cast<double>(sums.counts[border]) / static_cast<double>(sums.kept[border]);
  };
  const double read = mean(control, 0);
  const double branch = mean(control, 1) - read;
  const double pad = mean(control, 2) - read;

  std::array<double, kBorders> net{};
  for (std::size_t phase = 0; phase < kBorders; ++phase) {
    net[phase] = (mean(measured, phase) - read) * static_cast<double>(measured.passed[phase]);
  }
  // mcall and gogo each begin with a pad and end with a branch, and the reads have to lie between those.
  const auto mcalls = static_cast<double>(measured.passed[1]);
  const auto gogos = static_cast<double>(measured.passed[2]);
  return std::array{net[0] + mcalls * (pad + branch), net[1] - mcalls * branch - gogos * pad,
                    net[2] + gogos * (pad + branch), net[3] - gogos * branch - mcalls * pad};
}

}  // namespace instruments
