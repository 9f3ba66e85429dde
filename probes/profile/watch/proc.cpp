#include "probes/profile/watch/proc.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>
#include <filesystem>
#include <sstream>

namespace profile {
namespace {

constexpr std::string_view kOwnPrivileges =
    "it has privileges of its own (setcap or setuid), which close its memory to you; run gmpbench with sudo";

std::optional<double> seconds_on(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

std::int64_t first_number(std::string_view text) { return take_number(text).value_or(0); }

std::uint64_t capabilities_of(pid_t process) {
  return std::strtoull(status_of(process, "CapPrm").c_str(), nullptr, 16);
}

}  // namespace

Descriptor open_to_read(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

std::string text_of(const Descriptor& file) {
  std::string text;
  std::array<char, 4096> block;  // NOLINT(cppcoreguidelines-pro-type-member-init): read fills it
  for (ssize_t size = 0; (size = pread(file.number(), block.data(), block.size(), text.size())) > 0;)
    text.append(block.data(), size);
  return text;
}

std::optional<std::int64_t> take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("-0123456789"), text.size()));
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

std::string proc_path(pid_t process, std::string_view file) {
  return fmt::format("/proc/{}/{}", process, file);
}

std::string proc_path(pid_t process, pid_t thread, std::string_view file) {
  return fmt::format("/proc/{}/task/{}/{}", process, thread, file);
}

std::vector<pid_t> threads_of(pid_t process) {
  std::vector<pid_t> threads;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(proc_path(process, "task"), error), end;
       !error && entry != end; entry.increment(error)) {
    threads.push_back(std::stoi(entry->path().filename()));
  }
  return threads;
}

std::vector<pid_t> children_of(pid_t process) {
  std::vector<pid_t> children;
  for (const pid_t thread : threads_of(process)) {
    const std::string text = text_of(proc_path(process, thread, "children"));
    for (std::string_view rest = text; const auto child = take_number(rest);) children.push_back(*child);
  }
  return children;
}

std::vector<pid_t> family_of(std::vector<pid_t> processes) {
  for (std::size_t index = 0; index < processes.size(); ++index)
    std::ranges::copy(children_of(processes[index]), std::back_inserter(processes));
  return processes;
}

std::string status_of(pid_t process, std::string_view name) {
  const std::string text = text_of(proc_path(process, "status"));
  const std::string key = fmt::format("\n{}:\t", name);
  const std::size_t found = text.find(key);
  if (found == std::string::npos) return {};
  const std::size_t start = found + key.size();
  return text.substr(start, text.find('\n', start) - start);
}

bool is_alive(pid_t process) {
  constexpr int threads_field = 20;
  const std::string text = text_of(proc_path(process, "stat"));
  if (text.empty()) return false;
  const char state = text[std::min(text.rfind(')') + 2, text.size())];
  // The first thread is a zombie for a moment when another one calls exec.
  return (state != 'Z' && state != 'X') || stat_field(text, threads_field) > 1;
}

pid_t inner_id(pid_t process) {
  const std::string ids = status_of(process, "NSpid");
  return ids.empty() ? process : static_cast<pid_t>(first_number(ids.substr(ids.rfind('\t') + 1)));
}

std::optional<std::int64_t> stat_field(std::string_view text, int number) {
  // The second field is a name, which may hold anything.
  std::size_t at = text.rfind(')');
  for (int field = 2; field < number && at != std::string_view::npos; ++field) at = text.find(' ', at + 1);
  if (at == std::string_view::npos) return std::nullopt;
  return first_number(text.substr(at));
}

double stat_seconds(std::string_view text, int first, int last) {
  std::int64_t ticks = 0;
  for (int field = first; field <= last; ++field) ticks += stat_field(text, field).value_or(0);
  return static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

bool has_called_exec(pid_t process) {
  constexpr int flags_field = 9;
  constexpr std::int64_t forked_only = 0x40;  // PF_FORKNOEXEC, which ps shows as flag 1
  const auto flags = stat_field(text_of(proc_path(process, "stat")), flags_field);
  return flags && (*flags & forked_only) == 0;
}

std::optional<double> cpu_seconds_of(pid_t process) {
  clockid_t clock{};
  return clock_getcpuclockid(process, &clock) == 0 ? seconds_on(clock) : std::nullopt;
}

CpuSet CpuSet::without(CpuSet other) const {
  CPU_XOR_S(sizeof sets_, other.sets_.data(), other.sets_.data(), sets_.data());
  CPU_AND_S(sizeof sets_, other.sets_.data(), other.sets_.data(), sets_.data());
  return other;
}

std::vector<Mapping> code_mappings(pid_t process) {
  std::vector<Mapping> mappings;
  std::istringstream lines(text_of(proc_path(process, "maps")));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t rights = line.find(' ') + 1;
    const std::size_t path = line.find('/');
    if (path == std::string::npos || line[rights + 2] != 'x') continue;
    mappings.push_back({line.substr(path), std::stoull(line, nullptr, 16),
                        std::stoull(line.substr(rights + 5), nullptr, 16)});
  }
  return mappings;
}

double clock_lead_of(pid_t process) {
  const auto offset = [](pid_t id) {
    const std::string text =
        text_of(proc_path(id, "timens_offsets"));  // its first line is the monotonic clock's
    std::string_view rest = text;
    const auto seconds = static_cast<double>(take_number(rest).value_or(0));
    return seconds + 1e-9 * static_cast<double>(first_number(rest));
  };
  return offset(process) - offset(getpid());
}

std::string why_not_readable(pid_t process) {
  const std::int64_t scope = first_number(text_of("/proc/sys/kernel/yama/ptrace_scope"));
  if (scope >= 3) return "kernel.yama.ptrace_scope is 3, which forbids reading it until the machine restarts";
  if (geteuid() != 0) {
    if (const std::int64_t owner = first_number(status_of(process, "Uid")); owner != geteuid())
      return fmt::format("it belongs to user {}; run gmpbench as that user, or with sudo", owner);
    struct stat memory {};
    if ((capabilities_of(process) & ~capabilities_of(getpid())) != 0 ||
        (stat(proc_path(process, "mem").c_str(), &memory) == 0 && memory.st_uid != geteuid()))
      return std::string(kOwnPrivileges);
    if (scope == 2) return "kernel.yama.ptrace_scope is 2; run gmpbench with sudo";
    if (scope == 1 && std::ranges::count(family_of({getpid()}), process) == 0) {
      return "kernel.yama.ptrace_scope is 1, which allows only the programs that gmpbench starts; use "
             "'gmpbench profile -- COMMAND', or sudo";
    }
  }
  if (first_number(status_of(process, "Uid")) != geteuid())
    return "it is another user's; run gmpbench as that user, or add the capabilities SYS_PTRACE and "
           "DAC_OVERRIDE";
  return "its memory may not be read; in a container, add the capability SYS_PTRACE";
}

std::string why_not_readable_once_started(const std::string& file) {
  struct stat status {};
  if (geteuid() == 0 || capabilities_of(getpid()) != 0 || stat(file.c_str(), &status) != 0) return {};
  const bool changes_user = ((status.st_mode & S_ISUID) != 0 && status.st_uid != geteuid()) ||
                            ((status.st_mode & S_ISGID) != 0 && status.st_gid != getegid());
  return changes_user || getxattr(file.c_str(), "security.capability", nullptr, 0) > 0
             ? std::string(kOwnPrivileges)
             : "";
}

double monotonic_seconds() { return seconds_on(CLOCK_MONOTONIC).value_or(0); }
double own_cpu_seconds() { return seconds_on(CLOCK_THREAD_CPUTIME_ID).value_or(0); }

}  // namespace profile
