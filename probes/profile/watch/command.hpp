// The user's command, run as their shell would run it, but with its standard output on standard error.
#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "probes/profile/watch/proc.hpp"

namespace profile {

// While this exists, the signals that end or suspend gmpbench wait for sleep(), so that none strikes while a
// thread of the program is held.
class Signals {
 public:
  enum class Wake { time, keyboard, other_interrupt };

  Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals();

  Wake sleep(double seconds) const;

  // Puts back what gmpbench was started with.
  void restore() const;

 private:
  sigset_t awaited_{};
  sigset_t old_mask_{};
  void (*old_child_action_)(int);
};

class Command {
 public:
  // The process is there, but waits for start(), so that samplers can be ready for its first instruction.
  Command(const std::string& program, const std::vector<std::string>& arguments, const Signals& signals);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  // Leaves a started command running.
  ~Command();

  [[nodiscard]] pid_t id() const { return id_; }

  // Throws std::invalid_argument if the program cannot be run.
  void start();

  // Leaves the process to be reaped, so that its CPU time can still be read.
  bool has_ended();
  void note_reaped(const siginfo_t& event);

  // As in "exited with status 3". Empty unless it has ended badly.
  [[nodiscard]] std::string failure() const;

 private:
  std::string program_;
  pid_t id_ = -1;
  Descriptor gate_;
  bool started_ = false;
  std::optional<siginfo_t> end_;
};

}  // namespace profile
