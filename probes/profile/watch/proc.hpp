// Reading about another process. It may end at any moment, so here nothing is an error: it is absent.
#pragma once

#include <sched.h>
#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "probes/instruments/process/descriptor.hpp"
#include "probes/profile/binary/image.hpp"

namespace profile {

using probes::Descriptor;

Descriptor open_to_read(const std::string& path);
// From its start. Empty if it cannot be read.
std::string text_of(const Descriptor& file);
inline std::string text_of(const std::string& path) { return text_of(open_to_read(path)); }

// Takes the next number off the text.
std::optional<std::int64_t> take_number(std::string_view& text);

std::string proc_path(pid_t process, std::string_view file);
std::string proc_path(pid_t process, pid_t thread, std::string_view file);

std::vector<pid_t> threads_of(pid_t process);
std::vector<pid_t> children_of(pid_t process);
// These and all below them.
std::vector<pid_t> family_of(std::vector<pid_t> processes);

// A line of /proc/PID/status, after its name and colon. A thread's ID will do as well.
std::string status_of(pid_t process, std::string_view name);
bool is_alive(pid_t process);
// The ID of a process or a thread in its own PID namespace.
pid_t inner_id(pid_t process);

// A field of the text of a `stat` file, by its number in proc(5), from 4 on.
std::optional<std::int64_t> stat_field(std::string_view text, int number);
// The sum of such fields that count CPU time.
double stat_seconds(std::string_view text, int first, int last);

// Until a new process calls exec it runs its parent's program, and after vfork even in its parent's memory.
bool has_called_exec(pid_t process);

std::optional<double> cpu_seconds_of(pid_t process);

class CpuSet {
 public:
  // Those that the process may use; 0 is this one.
  explicit CpuSet(pid_t process) { sched_getaffinity(process, sizeof sets_, sets_.data()); }

  [[nodiscard]] int count() const { return CPU_COUNT_S(sizeof sets_, sets_.data()); }
  [[nodiscard]] bool has(int cpu) const { return CPU_ISSET_S(cpu, sizeof sets_, sets_.data()); }
  [[nodiscard]] CpuSet without(CpuSet other) const;
  // Confines this process to them.
  void apply() const { sched_setaffinity(0, sizeof sets_, sets_.data()); }

 private:
  std::array<cpu_set_t, 8> sets_{};  // for the most CPUs that Linux has
};

// A file's code in a process.
struct Mapping {
  std::string path;  // as that process sees it
  Address start;
  std::uint64_t offset;
};
std::vector<Mapping> code_mappings(pid_t process);

// What the process's monotonic clock is ahead of this one's, where it has a time namespace of its own.
double clock_lead_of(pid_t process);

// Why this process may not read that one's memory, and the smallest change that would allow it.
std::string why_not_readable(pid_t process);
// The same for a process that will run this file. Empty if there is no such obstacle.
std::string why_not_readable_once_started(const std::string& file);

double monotonic_seconds();
double own_cpu_seconds();

}  // namespace profile
