#include "cmd/experiment.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <set>

#include "cmd/quantities.hpp"
#include "results/model/text.hpp"

namespace cmd {
namespace {

constexpr std::uint64_t default_runs = 10;
// All runs stay in memory until the end.
constexpr std::uint64_t most_runs = 1000;
constexpr std::uint64_t most_procs = 1024;

profile::Side side_of(const std::string& text) {
  const std::size_t sign = text.find('=');
  const std::string label = text.substr(0, sign);
  if (sign == std::string::npos || label.empty() || label.find(' ') != std::string::npos ||
      text.find_first_not_of(' ', sign + 1) == std::string::npos) {
    throw std::invalid_argument(fmt::format(
        "--side takes LABEL=COMMAND with no space in the label, as in --side base='./old -p 80', not '{}'",
        text));
  }
  return {results::valid_utf8(label), {"/bin/sh", "-c", text.substr(sign + 1)}};
}

}  // namespace

void ExperimentOptions::add_options(CLI::App& command) {
  command.add_option("--ops", units_, "The units of work, such as requests, that one run does")
      ->type_name("N");
  command
      .add_option("--ops-from", pattern_,
                  "Find their number in what the load or the command prints, as with '(\\d+) requests'")
      ->type_name("REGEX");
  command.add_option("--side", sides_, "A shell command that takes turns with the other sides; repeatable")
      ->type_name("LABEL=COMMAND")
      ->allow_extra_args(false);
  command.add_option("--procs", procs_, "One side for each value of GOMAXPROCS, such as 1,2,4")
      ->type_name("LIST")
      ->allow_extra_args(false);
  command.add_option("--runs", runs_, "Runs of each side (default: 10 with several sides, else 1)")
      ->type_name("N");
}

profile::Work ExperimentOptions::work() const {
  return {units_ ? std::optional<double>(parse_count("--ops", *units_, 1)) : std::nullopt, pattern_};
}

std::vector<profile::Side> ExperimentOptions::sides(const profile::Request& request,
                                                    const std::string& label) const {
  std::vector<profile::Side> commands;
  commands.reserve(sides_.size());
  for (const std::string& text : sides_) commands.push_back(side_of(text));
  if (commands.empty()) commands.push_back({results::valid_utf8(label), request.command});
  if (procs_.empty()) return commands;
  std::vector<profile::Side> sides;
  for (const profile::Side& side : commands) {
    for (const std::string& item : items_of("--procs", procs_)) {
      const std::uint64_t procs = parse_count("--procs", item, 1);
      if (procs > most_procs)
        throw std::invalid_argument(fmt::format("--procs takes values up to {}, not {}", most_procs, item));
      sides.push_back({fmt::format("{}{}GOMAXPROCS={}", side.label, side.label.empty() ? "" : " ", procs),
                       side.command, procs});
    }
  }
  return sides;
}

profile::Experiment ExperimentOptions::experiment(const profile::Request& request,
                                                  const std::string& label) const {
  if (request.process != 0 && (has_sides() || !procs_.empty()))
    throw std::invalid_argument("--side and --procs start the program afresh, so they cannot go with --pid");
  if (has_sides() && (!request.command.empty() || !label.empty()))
    throw std::invalid_argument(
        "each --side has its own label and command, so give no others; put its command in quotes");
  profile::Experiment experiment{request, sides(request, label), 1, work()};
  std::set<std::string_view> labels;
  for (const profile::Side& side : experiment.sides) {
    if (!labels.insert(side.label).second)
      throw std::invalid_argument(
          fmt::format("the side {} is given twice; each needs its own label", side.label));
  }
  experiment.runs = runs_ ? parse_count("--runs", *runs_, 1) : labels.size() > 1 ? default_runs : 1;
  if (experiment.runs > most_runs / labels.size()) {
    throw std::invalid_argument(
        fmt::format("an experiment has at most {} runs over all its sides; lower --runs", most_runs));
  }
  return experiment;
}

}  // namespace cmd
