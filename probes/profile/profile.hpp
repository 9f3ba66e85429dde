// Profiles a Go program from outside. docs/profile.md describes the method.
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
};

struct Outcome {
  results::Profile profile;  // without the run's identity, and the facts of the tool and the machine
  std::string failure;       // of the command, as a sentence; empty if there was none
};

// Throws std::invalid_argument if there is no Go program that can be profiled, and std::runtime_error if the
// machine does not permit it.
Outcome take_profile(const Request& request);

}  // namespace profile
