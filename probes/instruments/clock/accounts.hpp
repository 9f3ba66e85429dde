// Where the kernel says that the time of this process's CPUs went.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace instruments {

// /proc/stat rounds each CPU's idle time to this.
constexpr std::uint64_t kIdleStepNs = 10'000'000;

// A stretch of time, and what was done in it.
struct Stretch {
  std::uint64_t batches = 0;
  std::uint64_t is_control = 0;  // its batches were instruments::Control, run by gmpbench itself
  std::uint64_t wall_ns = 0;
  std::uint64_t cpu_ns = 0;   // of all the process's threads, less what a hypervisor took
  std::uint64_t idle_ns = 0;  // of all its CPUs, coarsely; 0 if the kernel does not say
  std::uint64_t slept = 0;    // 0 if one thread ran it all and never slept
  std::uint64_t sleeps = 0;   // of all the threads
};

// Opens the accounts of a stretch.
class Accounts {
 public:
  // Names the process's CPUs, for all later accounts.
  static void cover(std::vector<int> cpus);

  Accounts();
  [[nodiscard]] Stretch close() const;

 private:
  // In the order of reading: the cheap ones last, so that the dear ones are no part of the stretch.
  std::vector<pid_t> threads_;
  std::uint64_t idle_ticks_;
  std::uint64_t all_sleeps_;
  pid_t thread_;
  std::uint64_t sleeps_;
  std::uint64_t cpu_ns_;
  std::uint64_t wall_ns_;
};

}  // namespace instruments
