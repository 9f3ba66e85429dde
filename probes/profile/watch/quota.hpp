// The CPU quotas of a process's cgroup and of those above it, in version 1 or 2, and when they stop it.
#pragma once

#include "probes/profile/observed/observations.hpp"
#include "probes/profile/watch/delay_log.hpp"
#include "probes/profile/watch/proc.hpp"

namespace profile {

// The folders of a process's cgroup for CPU time and of those above it, as far as they can be seen. `root` is
// empty but in tests.
std::vector<std::string> cgroup_folders(pid_t process, const std::string& root = {});

class Quota {
 public:
  Quota(const std::vector<std::string>& folders, Observations& seen, DelayLog& log);

  // `cpu_seconds` is all that the process has used, and `has_work` whether it wants more.
  void look(double time, double cpu_seconds, bool has_work);

 private:
  struct Group {
    Descriptor statistics;
    std::int64_t periods = 0, throttled_periods = 0;
    double throttled = 0;  // summed over the CPUs

    void read();
  };

  std::vector<Group> groups_;  // those that have a quota, the strictest first
  Observations& seen_;
  DelayLog& log_;
  std::optional<double> last_time_;
  double last_cpu_ = 0;
  double last_progress_ = 0;
  double usual_step_ = 0;  // between two looks
  bool had_work_ = false;
};

}  // namespace profile
