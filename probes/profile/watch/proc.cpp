#include "probes/profile/watch/proc.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <sstream>

namespace profile {
namespace {

constexpr std::uint64_t kBlock = 2048;

}  // namespace

Descriptor::Descriptor(const std::string& path) : number_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string_view Descriptor::read(std::span<char> buffer, std::uint64_t offset) const {
  const ssize_t size = pread(number_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
  return {buffer.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
}

std::string Descriptor::read_all() const {
  struct stat status {};
  fstat(number_, &status);
  std::string text(status.st_size + 4096, '\0');
  std::size_t size = 0;
  while (const std::size_t added = read(std::span(text).subspan(size), size).size()) {
    size += added;
    if (size == text.size()) text.resize(2 * size);
  }
  text.resize(size);
  return text;
}

std::string_view MemoryView::from(Address address) {
  const Address start = address - address % kBlock;
  auto block =
      std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const auto& kept) { return kept.first == start; });
  if (block == blocks_.rend()) {
    std::string bytes(kBlock, '\0');
    bytes.resize(memory_.read(bytes, start).size());
    blocks_.emplace_back(start, std::move(bytes));
    block = blocks_.rbegin();
  }
  return std::string_view(block->second).substr(std::min(address - start, block->second.size()));
}

std::uint64_t MemoryView::word(Address address) {
  const std::string_view bytes = from(address);
  return bytes.size() < 8 ? 0 : read_at<std::uint64_t>(bytes, 0);
}

std::uint32_t MemoryView::half_word(Address address) {
  const std::string_view bytes = from(address);
  return bytes.size() < 4 ? 0 : read_at<std::uint32_t>(bytes, 0);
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

std::vector<pid_t> family_of(pid_t process) {
  std::vector<pid_t> family{process};
  for (std::size_t index = 0; index < family.size(); ++index) {
    const pid_t parent = family[index];
    for (const pid_t thread : threads_of(parent)) {
      std::istringstream children(Descriptor(proc_path(parent, thread, "children")).read_all());
      for (pid_t child = 0; children >> child;) family.push_back(child);
    }
  }
  return family;
}

std::string status_of(pid_t process, std::string_view name) {
  const std::string text = Descriptor(proc_path(process, "status")).read_all();
  const std::string key = fmt::format("\n{}:\t", name);
  const std::size_t found = text.find(key);
  if (found == std::string::npos) return {};
  const std::size_t start = found + key.size();
  return text.substr(start, text.find('\n', start) - start);
}

bool is_alive(pid_t process) {
  const std::string state = status_of(process, "State");
  // The first thread is a zombie for a moment when another one calls exec.
  return !state.empty() && ((state[0] != 'Z' && state[0] != 'X') || status_of(process, "Threads") != "1");
}

std::optional<std::int64_t> stat_field(std::string_view text, int number) {
  // The second field is a name, which may hold anything.
  std::size_t at = text.rfind(')');
  for (int field = 2; field < number && at != std::string_view::npos; ++field) at = text.find(' ', at + 1);
  if (at == std::string_view::npos) return std::nullopt;
  std::int64_t value = 0;
  std::from_chars(text.data() + at + 1, text.data() + text.size(), value);
  return value;
}

bool has_called_exec(pid_t process) {
  constexpr int flags_field = 9;
  constexpr std::int64_t forked_only = 0x40;  // PF_FORKNOEXEC, which ps shows as flag 1
  const auto flags = stat_field(Descriptor(proc_path(process, "stat")).read_all(), flags_field);
  return flags && (*flags & forked_only) == 0;
}

std::optional<double> cpu_seconds_of(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) return std::nullopt;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

std::optional<Address> entry_of(pid_t process) {
  const std::string vector = Descriptor(proc_path(process, "auxv")).read_all();
  for (std::size_t at = 0; at + sizeof(Elf64_auxv_t) <= vector.size(); at += sizeof(Elf64_auxv_t)) {
    if (const auto entry = read_at<Elf64_auxv_t>(vector, at); entry.a_type == AT_ENTRY)
      return entry.a_un.a_val;
  }
  return std::nullopt;
}

std::string why_not_traceable(pid_t process) {
  const auto number = [](const std::string& text) { return std::strtol(text.c_str(), nullptr, 10); };
  if (const long tracer = number(status_of(process, "TracerPid")); tracer != 0) {
    return fmt::format("process {} is already tracing it; end that debugger or tracer first", tracer);
  }
  const long scope = number(Descriptor("/proc/sys/kernel/yama/ptrace_scope").read_all());
  if (scope >= 3) return "kernel.yama.ptrace_scope is 3, which forbids ptrace until the machine restarts";
  if (geteuid() != 0) {
    if (const long owner = number(status_of(process, "Uid")); owner != geteuid()) {
      return fmt::format("it belongs to user {}; run gmpbench as that user, or with sudo", owner);
    }
    if (scope == 2) return "kernel.yama.ptrace_scope is 2; run gmpbench with sudo";
    if (scope == 1 && number(status_of(process, "PPid")) != getpid()) {
      return "kernel.yama.ptrace_scope is 1, which allows only the programs that gmpbench starts; use "
             "'gmpbench profile -- COMMAND', or sudo";
    }
    if (struct stat status{};
        stat(proc_path(process, "mem").c_str(), &status) == 0 && status.st_uid != geteuid()) {
      return "it has privileges of its own (setuid or setcap); run gmpbench with sudo";
    }
  }
  return "ptrace is not available; in a container, add the capability SYS_PTRACE";
}

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace profile
