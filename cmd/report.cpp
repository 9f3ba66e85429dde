// gmpbench report: writes stored results again.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/files.hpp"
#include "cmd/output.hpp"
#include "results/model/groups.hpp"
#include "results/profile_writers.hpp"

namespace cmd {
namespace {

struct Report {
  std::vector<std::string> paths;
  std::optional<std::string> side;
  Output output;

  void run() {
    output.prepare(paths);
    Stored stored = read_stored(paths);
    if (const auto* runs = std::get_if<0>(&stored)) {
      if (side)
        throw std::invalid_argument("--side is for profiles, and these are results of 'gmpbench switch'");
      return output.write(*runs);
    }
    auto& profiles = std::get<1>(stored);
    if (side) keep_side(profiles);
    results::pools_of(profiles);  // refuses what cannot be pooled before any file is written
    OutputOf<results::Profiles, results::profiles_formats> profile_output;
    profile_output.take_choices(output);
    profile_output.prepare(paths);
    profile_output.write(profiles);
  }

  void keep_side(std::vector<results::Profile>& profiles) const {
    const auto labels = results::distinct(profiles, [](const results::Profile& one) { return one.label; });
    std::erase_if(profiles, [this](const results::Profile& one) { return one.label != *side; });
    if (profiles.empty())
      throw std::invalid_argument(
          fmt::format("there is no side '{}'; choose from {}", *side, fmt::join(labels, ", ")));
  }
};

}  // namespace

void add_report(CLI::App& app) {
  const auto report = std::make_shared<Report>();
  CLI::App* command = app.add_subcommand("report", "Write stored results again, in any format");
  command
      ->add_option("FILE", report->paths,
                   "JSON of 'gmpbench switch', or of 'gmpbench profile', whose replicas are pooled; - is "
                   "standard input")
      ->required()
      ->type_name("");
  command->add_option("--side", report->side, "Only the profiles with this label")->type_name("LABEL");
  report->output.add_options(*command);
  command->callback([report] { report->run(); });
}

}  // namespace cmd
