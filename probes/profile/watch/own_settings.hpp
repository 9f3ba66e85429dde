// How gmpbench's own process is set up while it watches. What it starts inherits none of this.
#pragma once

#include <sys/resource.h>

#include <csignal>

#include "probes/profile/watch/proc.hpp"

namespace profile {

class OwnSettings {
 public:
  enum class Wake { time, keyboard, other_interrupt };

  OwnSettings();
  OwnSettings(const OwnSettings&) = delete;
  OwnSettings& operator=(const OwnSettings&) = delete;
  ~OwnSettings();

  // The signals that end gmpbench wait for this, so that the profile is still written.
  Wake sleep(double seconds) const;

  // Moves gmpbench to the CPUs that this process may not use, if there are any.
  void keep_clear_of(pid_t process) const;

  // Puts back what gmpbench was started with.
  void restore() const;

 private:
  sigset_t awaited_{};
  sigset_t old_mask_{};
  void (*old_child_action_)(int);
  rlimit old_files_{};
  int old_slack_;
  CpuSet old_cpus_{0};
};

}  // namespace profile
