#include "probes/instruments/machine/machine_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace instruments {
namespace {

struct MemoryController {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;
};

constexpr MemoryController kCgroupV1{"/sys/fs/cgroup/memory", "/memory.limit_in_bytes",
                                     "/memory.usage_in_bytes", "total_inactive_file"};
constexpr MemoryController kCgroupV2{"/sys/fs/cgroup", "/memory.max", "/memory.current", "inactive_file"};

std::optional<std::uint64_t> headroom_in(const std::string& folder, const MemoryController& controller) {
  const auto limit = number_in(folder + controller.limit);
  if (!limit) return std::nullopt;
  const auto used = number_in(folder + controller.usage).value_or(0) -
                    number_in(folder + "/memory.stat", controller.reclaimable).value_or(0);
  return *limit - std::clamp<std::int64_t>(used, 0, *limit);
}

struct Core {
  unsigned implementer;
  unsigned part;
  std::string_view name;
};

// The numbers are those of Linux's arch/arm64/include/asm/cputype.h.
constexpr auto kCores = std::to_array<Core>({
    {0x41, 0xd03, "Arm Cortex-A53"},
    {0x41, 0xd05, "Arm Cortex-A55"},
    {0x41, 0xd07, "Arm Cortex-A57"},
    {0x41, 0xd08, "Arm Cortex-A72"},
    {0x41, 0xd0b, "Arm Cortex-A76"},
    {0x41, 0xd0c, "Arm Neoverse N1"},
    {0x41, 0xd40, "Arm Neoverse V1"},
    {0x41, 0xd41, "Arm Cortex-A78"},
    {0x41, 0xd49, "Arm Neoverse N2"},
    {0x41, 0xd4f, "Arm Neoverse V2"},
    {0x41, 0xd84, "Arm Neoverse V3"},
    {0x41, 0xd8e, "Arm Neoverse N3"},
    {0x46, 0x001, "Fujitsu A64FX"},
    {0x48, 0xd01, "HiSilicon TSV110"},
    {0x6d, 0xd49, "Microsoft Cobalt 100"},
    {0xc0, 0xac3, "Ampere AmpereOne"},
    {0xc0, 0xac4, "Ampere AmpereOne A"},
});

constexpr unsigned kApple = 0x61;

}  // namespace

std::optional<std::string> first_line(const std::string& path) {
  std::ifstream file(path);
  if (std::string line; std::getline(file, line)) return line;
  return std::nullopt;
}

std::optional<std::int64_t> number_in(const std::string& path) {
  std::ifstream file(path);
  if (std::int64_t number = 0; file >> number) return number;
  return std::nullopt;
}

std::optional<std::int64_t> number_in(const std::string& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string name;
    if (std::int64_t number = 0; words >> name >> number && name == key) return number;
  }
  return std::nullopt;
}

std::vector<int> parse_cpu_list(std::string_view text) {
  std::vector<int> cpus;
  std::istringstream list{std::string(text)};
  for (int first = 0; list >> first; list.ignore()) {
    int last = first;
    if (list.peek() == '-') list.ignore() >> last;
    for (int cpu = first; cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

std::optional<std::uint64_t> cgroup_headroom(const std::string& root) {
  std::optional<std::uint64_t> least;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, names, group;
       std::getline(groups, id, ':') && std::getline(groups, names, ':') && std::getline(groups, group);) {
    if (!names.empty() && names.find("memory") == std::string::npos) continue;
    const MemoryController& controller = names.empty() ? kCgroupV2 : kCgroupV1;
    // In a container the mount's top may be the group itself, so folders that are missing are passed over.
    for (std::filesystem::path path = group;; path = path.parent_path()) {
      const auto room = headroom_in(root + controller.mount + path.string(), controller);
      if (room && (!least || *room < *least)) least = room;
      if (!path.has_relative_path()) break;
    }
  }
  return least;
}

std::optional<std::string> mitigations(const std::string& root) {
  std::error_code error;
  const std::filesystem::directory_iterator files(root + "/sys/devices/system/cpu/vulnerabilities", error);
  if (error) return std::nullopt;
  std::set<std::string> states;
  for (const auto& file : files) {
    const auto state = first_line(file.path());
    if (state && *state != "Not affected") states.insert(file.path().filename().string() + ": " + *state);
  }
  return states.empty() ? "none needed" : fmt::format("{}", fmt::join(states, " | "));
}

std::optional<std::string> store_bypass(const std::string& root) {
  constexpr std::string_view kKey = "Speculation_Store_Bypass:\t";
  std::ifstream status(root + "/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(kKey)) return line.substr(kKey.size());
  }
  return std::nullopt;
}

bool is_translated_by_qemu(const std::string& root, std::uint64_t midr, std::uint64_t counter_hz) {
  // QEMU's `max` has no implementer and the part 'Q'. Its copies of real cores count at a rate of its own.
  constexpr std::uint64_t kImplementerAndPart = 0xff00fff0;
  constexpr std::uint64_t kQemuCounterHz = 62'500'000;
  if ((midr & kImplementerAndPart) == std::uint64_t{'Q'} << 4) return true;
  const std::string board = first_line(root + "/sys/firmware/devicetree/base/compatible").value_or("");
  return counter_hz == kQemuCounterHz && (board.starts_with("linux,dummy-virt") ||
                                          first_line(root + "/sys/class/dmi/id/sys_vendor") == "QEMU");
}

std::string name_of_midr(std::uint64_t midr) {
  const auto implementer = static_cast<unsigned>((midr >> 24) & 0xff);
  const auto part = static_cast<unsigned>((midr >> 4) & 0xfff);
  for (const Core& core : kCores) {
    if (core.implementer == implementer && core.part == part) return std::string(core.name);
  }
  return fmt::format("{} (implementer {:#04x} part {:#05x})", implementer == kApple ? "Apple" : "arm64",
                     implementer, part);
}

}  // namespace instruments
