// The options of `profile` that count its work and make an experiment of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/commands.hpp"
#include "probes/profile/experiment/experiment.hpp"

namespace cmd {

// Each function throws std::invalid_argument for options that are wrong, or do not go together.
class ExperimentOptions {
 public:
  void add_options(CLI::App& command);

  [[nodiscard]] bool has_sides() const { return !sides_.empty(); }
  [[nodiscard]] bool has_several_runs() const { return has_sides() || !procs_.empty() || runs_; }
  [[nodiscard]] profile::Work work() const;
  [[nodiscard]] profile::Experiment experiment(const profile::Request& request,
                                               const std::string& label) const;

 private:
  [[nodiscard]] std::vector<profile::Side> sides(const profile::Request& request,
                                                 const std::string& label) const;

  std::optional<std::string> units_;
  std::optional<std::string> pattern_;
  std::vector<std::string> sides_;
  std::vector<std::string> procs_;
  std::optional<std::string> runs_;
};

}  // namespace cmd
