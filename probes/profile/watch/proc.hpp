// Reading about another process. It may end at any moment, so here nothing is an error: it is absent.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "probes/profile/binary/image.hpp"

namespace profile {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  explicit Descriptor(const std::string& path);  // for reading
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  // As much as there is at that offset.
  std::string_view read(std::span<char> buffer, std::uint64_t offset = 0) const;
  [[nodiscard]] std::string read_all() const;

 private:
  int number_;
};

// Words of a process's memory, read in blocks that are kept: one is made for each look.
class MemoryView {
 public:
  explicit MemoryView(const Descriptor& memory) : memory_(memory) {}

  // To the end of the block.
  std::string_view from(Address address);
  // 0 where nothing can be read.
  std::uint64_t word(Address address);
  std::uint32_t half_word(Address address);

 private:
  const Descriptor& memory_;
  std::vector<std::pair<Address, std::string>> blocks_;
};

std::string proc_path(pid_t process, std::string_view file);
std::string proc_path(pid_t process, pid_t thread, std::string_view file);

std::vector<pid_t> threads_of(pid_t process);
// The process and all below it.
std::vector<pid_t> family_of(pid_t process);

// A line of /proc/PID/status, after its name and colon.
std::string status_of(pid_t process, std::string_view name);
bool is_alive(pid_t process);

// A field of the text of a `stat` file, by its number in proc(5), from 4 on.
std::optional<std::int64_t> stat_field(std::string_view text, int number);

// Until a new process calls exec it runs its parent's program, and after vfork even in its parent's memory.
bool has_called_exec(pid_t process);

std::optional<double> cpu_seconds_of(pid_t process);

// Where the program's entry point was loaded. Absent in the middle of an exec.
std::optional<Address> entry_of(pid_t process);

// Why this process may not stop or read that one, and the smallest change that would allow it.
std::string why_not_traceable(pid_t process);

double monotonic_seconds();

}  // namespace profile
