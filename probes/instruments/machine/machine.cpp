#include "probes/instruments/machine/machine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <set>
#include <stdexcept>
#include <system_error>

#include "probes/instruments/machine/machine_arch.hpp"
#include "probes/instruments/machine/machine_files.hpp"
#include "probes/instruments/machine/topology.hpp"

namespace instruments {
namespace {

// The most that a kernel can be configured for; a plain cpu_set_t stops at 1024.
constexpr int kMostCpus = 8192;
using CpuMask = std::array<cpu_set_t, kMostCpus / CPU_SETSIZE>;

constexpr std::uint64_t kKiB = 1024;

std::string cpu_file(int cpu, std::string_view name) {
  return fmt::format("/sys/devices/system/cpu/cpu{}/{}", cpu, name);
}

// A seccomp filter may answer ENOSYS on real hardware too, or kill the caller.
bool ptrace_is_missing() {
  return prctl(PR_GET_SECCOMP) <= 0 && ptrace(PTRACE_CONT, 0, nullptr, nullptr) < 0 && errno == ENOSYS;
}

// Each version of QEMU hides some of these signs, so any one is enough.
std::optional<std::string> sign_of_user_mode_emulation() {
  if (const auto arch = first_line("/proc/sys/kernel/arch"); arch && *arch != kernel_arch()) {
    return fmt::format("this {} program is running on an {} kernel", native_arch(), *arch);
  }
  if (ptrace_is_missing()) return "the ptrace system call is missing, as under qemu-user";
  return std::nullopt;
}

std::uint64_t room_under(decltype(RLIMIT_AS) resource, std::string_view usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return UINT64_MAX;
  const std::uint64_t used = number_in("/proc/self/status", usage_key).value_or(0) * kKiB;
  return limit.rlim_cur - std::min<std::uint64_t>(used, limit.rlim_cur);
}

}  // namespace

std::string cpu_model(int cpu) {
  const std::string& kind = topology().kind_name(cpu);
  return kind.empty() ? core_model(cpu) : fmt::format("{}, {}", core_model(cpu), kind);
}

std::map<std::string, std::string> machine_facts(int cpu) {
  std::map<std::string, std::string> facts;
  if (utsname names{}; uname(&names) == 0)
    facts["kernel"] = fmt::format("{} {}", +names.sysname, +names.release);
  if (const auto name = hypervisor()) facts["hypervisor"] = *name;
  if (const auto smt = number_in("/sys/devices/system/cpu/smt/active"))
    facts["smt"] = *smt != 0 ? "on" : "off";
  if (const auto name = first_line(cpu_file(cpu, "cpufreq/scaling_governor"))) facts["governor"] = *name;
  if (const auto states = mitigations("")) facts["mitigations"] = *states;
  if (const auto state = store_bypass("")) facts["store_bypass"] = *state;
  facts["page_size"] = fmt::format("{} KiB", sysconf(_SC_PAGESIZE) / kKiB);
  return facts;
}

std::optional<std::string> emulation() {
  if (auto sign = sign_of_user_mode_emulation()) return sign;
  if (hypervisor() == kQemuTranslator) return "QEMU translates the CPU's instructions";
  if (getauxval(AT_SYSINFO_EHDR) == 0) return "there is no vDSO, as under qemu-user or Valgrind";
  if (const char* marker = std::getenv("GMPBENCH_EMULATED");
      marker != nullptr && std::string_view(marker) == "1") {
    return "GMPBENCH_EMULATED=1 is set";
  }
  return std::nullopt;
}

bool user_mode_emulation() { return sign_of_user_mode_emulation().has_value(); }

std::vector<int> allowed_cpus() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot tell which CPUs are allowed");
  }
  std::vector<int> cpus;
  for (int cpu = 0; cpu < kMostCpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

void pin_to(std::span<const int> cpus) {
  const std::set<int> wanted(cpus.begin(), cpus.end());
  const std::string failure = fmt::format("cannot pin to CPU {}", fmt::join(wanted, ","));
  CpuMask mask{};
  for (const int cpu : wanted) CPU_SET_S(cpu, sizeof mask, mask.data());
  if (sched_setaffinity(0, sizeof mask, mask.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), failure);
  }
  // The kernel silently drops CPUs that are offline or outside the cpuset.
  if (const auto given = allowed_cpus();
      !std::equal(given.begin(), given.end(), wanted.begin(), wanted.end())) {
    throw std::runtime_error(fmt::format("{}: the kernel gave CPU {}", failure, fmt::join(given, ",")));
  }
}

std::vector<int> siblings_of(int cpu) {
  auto cpus = parse_cpu_list(first_line(cpu_file(cpu, "topology/thread_siblings_list")).value_or(""));
  std::erase(cpus, cpu);
  return cpus;
}

std::uint64_t available_memory() {
  const auto available = number_in("/proc/meminfo", "MemAvailable:");
  const std::uint64_t system =
      available ? *available * kKiB : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min({system, cgroup_headroom("").value_or(UINT64_MAX), room_under(RLIMIT_AS, "VmSize:"),
                   room_under(RLIMIT_DATA, "VmData:")});
}

}  // namespace instruments
