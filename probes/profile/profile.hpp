// Profiles a Go program from outside. docs/profile-method.md describes how.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "results/model/profile.hpp"

namespace profile {

struct Request {
  std::vector<std::string> command;  // empty to attach to `process`
  pid_t process = 0;
  std::optional<double> seconds;
  std::function<void(std::string_view)> note = [](std::string_view) {};
  double delay_seconds = 0;                // before the profile and the load begin
  std::string program{};                   // which of the Go programs to report; empty for the busiest
  std::string load{};                      // a shell command; the profile lasts for as long as it runs
  std::vector<std::string> environment{};  // NAME=VALUE, for the command alone
  bool keeps_output = false;               // of the command; the load's is always kept
  bool records = false;
  bool leaves_nothing = false;  // kills what the command leaves behind, or what SIGTERM does not end
};

struct Outcome {
  results::Profile profile;  // without the run's identity, its label and the facts of the tool
  std::string failure;       // of the command or the load, as a sentence; empty if there was none
  bool answered = true;      // false if there was too little to judge; the verdict says why
  bool interrupted = false;
  // The end of what each printed on its standard output, which also went to gmpbench's standard error.
  std::string command_output{};
  std::string load_output{};
  std::string recording{};  // for replay()
};

// Throws std::invalid_argument if there is no Go program that can be profiled, and std::runtime_error if the
// machine does not permit it. It ends what it started, and may be called again.
Outcome take_profile(const Request& request);

// Throws std::invalid_argument with a cause that reads on from a file's name.
Outcome replay(std::string_view recording);

}  // namespace profile
