// A command of the user's, run as their shell would run it, but with its standard output on standard error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probes/profile/watch/own_settings.hpp"
#include "probes/profile/watch/proc.hpp"

namespace profile {

class Command {
 public:
  struct Options {
    std::vector<std::string> environment{};  // NAME=VALUE
    bool keeps_output = false;
    bool apart = false;  // in a process group of its own, with no input
  };

  // Throws std::invalid_argument if the program cannot be run.
  Command(const std::string& program, std::vector<std::string> arguments, const Options& options,
          const OwnSettings& settings);

  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] bool has_ended() const { return end_.has_value(); }
  void note_end(const siginfo_t& event);

  // As in "exited with status 3". Empty unless it has ended badly.
  [[nodiscard]] std::string failure() const;

  // Passes on what it has printed since, and returns the end of all of it.
  const std::string& relay_output();

 private:
  pid_t id_ = -1;
  std::optional<siginfo_t> end_;
  // A file in memory. With a pipe, the command would stop or die with gmpbench.
  Descriptor output_;
  off_t relayed_ = 0;
  std::string kept_;
};

}  // namespace profile
