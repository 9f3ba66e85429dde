// Profiles several sides in turns, each started afresh for every run.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "probes/profile/experiment/work.hpp"

namespace profile {

struct Side {
  std::string label;                 // empty for the only one
  std::vector<std::string> command;  // empty to attach
  std::uint64_t procs = 0;           // its GOMAXPROCS; 0 leaves that alone
};

struct Experiment {
  Request request;  // what the sides have in common
  std::vector<Side> sides;
  std::uint64_t runs = 1;  // of each side
  Work work;
};

struct Runs {
  std::vector<results::Profile> profiles;  // the finished ones, each with its side's label
  std::string failure;                     // what ended the experiment early; empty if nothing did
  bool interrupted = false;
  bool answered = false;  // whether any run had enough to judge
};

// Throws std::invalid_argument only if no run has finished.
Runs run_experiment(const Experiment& experiment, const std::function<Outcome(const Request&)>& take);

}  // namespace profile
