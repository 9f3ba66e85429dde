// The loop that finds the Go processes and looks at them, as often as a small share of a CPU allows.
#pragma once

#include <functional>
#include <map>
#include <random>

#include "probes/profile/watch/children.hpp"
#include "probes/profile/watch/target.hpp"

namespace profile {

class Watcher {
 public:
  struct Scope {
    std::function<std::vector<pid_t>()> roots;
    bool with_descendants = true;
    bool from_start = false;  // the roots have only just been started
  };

  // `bpf` may be null.
  Watcher(Scope scope, const OwnSettings& settings, Programs& programs, Children& children, BpfSampler* bpf);

  // Finds the processes. What they do from here on counts.
  void begin();
  // Returns what ended it: Wake::time for `seconds` or for `has_ended`.
  OwnSettings::Wake watch(double seconds, const std::function<bool()>& has_ended);

  [[nodiscard]] bool has_targets() const;
  [[nodiscard]] bool has_processes() const { return !processes_.empty(); }

 private:
  struct Process {
    std::unique_ptr<Target> target;  // null while it runs no Go program
    double cpu_seconds = 0;          // at the last look
    double cpu_before = 0;           // the profile began
    double found_at = 0;
    double next_library_search = 0;
  };

  void survey();
  void update(pid_t id, Process& process, double time);
  void adopt(pid_t id, Process& process, double time);
  void drop(pid_t id);
  void retire(Process& process);
  void drain(const Target* stale = nullptr);
  void set_pace();
  [[nodiscard]] double family_cpu_seconds() const;
  void finish();

  Scope scope_;
  const OwnSettings& settings_;
  Programs& programs_;
  Children& children_;
  BpfSampler* bpf_;
  std::map<pid_t, Process> processes_;
  Turn turn_{};
  bool has_begun_ = false;
  unsigned targets_made_ = 0;
  std::string newest_process_;
  Descriptor load_average_ = open_to_read("/proc/loadavg");
  double family_cpu_before_ = 0;
  double seen_cpu_seconds_ = 0;  // of the processes that have ended
  double pause_ = 0.004;
  struct {
    double time = 0, own_cpu = 0, program_cpu = 0, draining = 0;
    int looks = 0;
  } paced_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace profile
