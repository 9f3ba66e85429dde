// The processes that gmpbench has started, and those that they have left behind.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "probes/profile/watch/command.hpp"

namespace profile {

class Children {
 public:
  explicit Children(const OwnSettings& settings);

  std::unique_ptr<Command> command;
  std::unique_ptr<Command> load;

  // The command, or what it has left behind; without their descendants.
  [[nodiscard]] std::vector<pid_t> of_command() const;

  // `before` is told of each child that has ended, while its CPU time can still be read.
  void reap(const std::function<void(pid_t)>& before = [](pid_t) {});
  // The CPU time of the command's children that have been reaped, with that of all that they had waited for.
  [[nodiscard]] double reaped_cpu_seconds() const { return reaped_cpu_seconds_; }

  void end_load();
  // Asks the command and all below it to end, unless the terminal has, and waits for a while. With `insists`,
  // it then kills them. Returns one that still runs, or 0.
  pid_t end_command(bool asks, bool insists);

 private:
  [[nodiscard]] bool is_of_load(pid_t child) const { return load && getpgid(child) == load->id(); }
  // Returns those that have not ended.
  std::vector<pid_t> end(const std::function<std::vector<pid_t>()>& find, int signal, double patience);

  const OwnSettings& settings_;
  std::set<pid_t> strangers_;  // children from before, as a shell leaves them when it calls exec
  double reaped_cpu_seconds_ = 0;
};

}  // namespace profile
