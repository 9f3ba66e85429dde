#include "probes/instruments/machine/topology.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <tuple>

#include "probes/instruments/machine/machine_files.hpp"

namespace instruments {
namespace {

// A chip's favoured cores boost a few percent higher than their like. Compact cores are a quarter slower.
constexpr double kSameSpeed = 0.85;

// What can differ between the cores of one machine. A number that the kernel does not give is 0.
struct Traits {
  std::string model;        // on arm64; all amd64 cores of a machine give the same
  std::string hybrid_role;  // on Intel's hybrid CPUs
  std::int64_t capacity = 0;
  std::int64_t top_khz = 0;
  std::int64_t last_cache_kib = 0;

  [[nodiscard]] auto speed() const {
    return std::tuple(hybrid_role == "P-core", capacity, top_khz, last_cache_kib);
  }

  [[nodiscard]] bool is_like(const Traits& faster) const {
    return model == faster.model && hybrid_role == faster.hybrid_role &&
           last_cache_kib == faster.last_cache_kib && capacity >= kSameSpeed * faster.capacity &&
           top_khz >= kSameSpeed * faster.top_khz;
  }
};

std::vector<int> cpus_in(const std::string& path) { return parse_cpu_list(first_line(path).value_or("")); }

// Each kind has a PMU of its own.
std::map<int, std::string> hybrid_roles(const std::string& root) {
  std::map<int, std::string> roles;
  for (const auto& [pmu, role] :
       {std::pair{"cpu_core", "P-core"}, {"cpu_atom", "E-core"}, {"cpu_lowpower", "low-power E-core"}}) {
    for (const int cpu : cpus_in(fmt::format("{}/sys/devices/{}/cpus", root, pmu))) roles[cpu] = role;
  }
  return roles;
}

// The kernel lists a CPU's caches from the nearest to the last.
std::string last_cache_folder(const std::string& cpu_folder) {
  const auto folder = [&](int index) { return fmt::format("{}/cache/index{}", cpu_folder, index); };
  int last = 0;
  while (number_in(folder(last + 1) + "/level")) ++last;
  return folder(last);
}

// Says only what differs from the other kinds of the same model.
std::string name_among(const Traits& kind, const std::vector<Traits>& kinds) {
  const auto differs_in = [&](std::int64_t Traits::*trait) {
    return std::ranges::any_of(kinds, [&](const Traits& other) {
      return other.model == kind.model && other.hybrid_role == kind.hybrid_role &&
             other.*trait != kind.*trait;
    });
  };
  std::vector<std::string> parts;
  if (!kind.hybrid_role.empty()) parts.push_back(kind.hybrid_role);
  if (differs_in(&Traits::top_khz)) {
    parts.push_back(fmt::format("{:.1f} GHz", kind.top_khz / 1e6));
  } else if (differs_in(&Traits::capacity)) {
    parts.push_back(fmt::format("capacity {}", kind.capacity));
  }
  if (differs_in(&Traits::last_cache_kib)) {
    parts.push_back(fmt::format("{:g} MiB cache", kind.last_cache_kib / 1024.0));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

// It reads every CPU, allowed or not, so that a core's name does not depend on how the process was started.
Topology::Topology(const std::string& root) {
  std::map<int, std::string> roles = hybrid_roles(root);
  std::vector<std::pair<int, Traits>> all;
  for (const int cpu : cpus_in(root + "/sys/devices/system/cpu/online")) {
    const std::string folder = fmt::format("{}/sys/devices/system/cpu/cpu{}", root, cpu);
    const std::string cache = last_cache_folder(folder);
    const auto midr = first_line(folder + "/regs/identification/midr_el1");
    all.emplace_back(cpu, Traits{midr ? name_of_midr(std::stoull(*midr, nullptr, 16)) : "", roles[cpu],
                                 number_in(folder + "/cpu_capacity").value_or(0),
                                 number_in(folder + "/cpufreq/cpuinfo_max_freq").value_or(0),
                                 number_in(cache + "/size").value_or(0)});
    cpus_[cpu].core = first_line(folder + "/topology/thread_siblings_list").value_or("");
    cpus_[cpu].last_cache = first_line(cache + "/shared_cpu_list").value_or("");
    cpus_[cpu].socket = first_line(folder + "/topology/physical_package_id").value_or("");
  }

  std::ranges::stable_sort(all, std::greater(), [](const auto& one) { return one.second.speed(); });
  std::vector<Traits> kinds;  // each by its fastest core
  for (const auto& one : all) {
    const auto like =
        std::ranges::find_if(kinds, [&](const Traits& kind) { return one.second.is_like(kind); });
    cpus_[one.first].kind = static_cast<int>(like - kinds.begin());
    if (like == kinds.end()) kinds.push_back(one.second);
  }
  for (auto& [id, cpu] : cpus_) cpu.kind_name = name_among(kinds[cpu.kind], kinds);
}

const Topology::Cpu& Topology::at(int cpu) const {
  static const Cpu unknown;
  const auto found = cpus_.find(cpu);
  return found == cpus_.end() ? unknown : found->second;
}

std::optional<std::string_view> Topology::pair_kind(int cpu, int other) const {
  const Cpu& a = at(cpu);
  const Cpu& b = at(other);
  if (!a.core.empty() && a.core == b.core) return kPairKinds[0];
  if (!a.last_cache.empty() && a.last_cache == b.last_cache) return kPairKinds[1];
  if (a.socket != b.socket) return kPairKinds[3];
  if (a.last_cache != b.last_cache) return kPairKinds[2];
  return std::nullopt;
}

std::vector<int> Topology::best_first(std::vector<int> cpus) const {
  // CPU 0 takes more of the interrupts, and two Ps on one core would slow each other.
  std::stable_partition(cpus.begin(), cpus.end(), [](int cpu) { return cpu != 0; });
  std::set<std::string> cores;
  std::map<int, bool> is_sibling;
  for (const int cpu : cpus) is_sibling[cpu] = !at(cpu).core.empty() && !cores.insert(at(cpu).core).second;
  std::ranges::stable_sort(cpus, {}, [&](int cpu) { return std::pair(kind_of(cpu), is_sibling[cpu]); });
  return cpus;
}

std::vector<std::vector<int>> Topology::one_pair_of_each_kind(std::span<const int> cpus) const {
  std::map<std::optional<std::string_view>, std::vector<int>> firsts;
  for (std::size_t index = 0; index < cpus.size(); ++index) {
    const int cpu = cpus[index];
    for (const int other : cpus.subspan(index + 1)) {
      if (kind_of(cpu) == kind_of(other)) firsts.try_emplace(pair_kind(cpu, other), std::vector{cpu, other});
    }
  }
  std::vector<std::vector<int>> pairs;
  for (const std::string_view kind : kPairKinds) {
    if (firsts.contains(kind)) pairs.push_back(firsts[kind]);
  }
  return pairs;
}

const Topology& topology() {
  static const Topology here("");
  return here;
}

}  // namespace instruments
