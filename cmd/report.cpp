// gmpbench report: writes stored results again.
#include <CLI/CLI.hpp>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/files.hpp"
#include "cmd/output.hpp"
#include "results/profile_writers.hpp"

namespace cmd {
namespace {

struct Report {
  std::vector<std::string> paths;
  Output output;

  void run() {
    output.prepare(paths);
    const Stored stored = read_stored(paths);
    if (const auto* runs = std::get_if<0>(&stored)) return output.write(*runs);
    OutputOf<const results::Profile&, results::profile_formats> profile_output;
    profile_output.take_choices(output);
    profile_output.prepare(paths);
    profile_output.write(std::get<results::Profile>(stored));
  }
};

}  // namespace

void add_report(CLI::App& app) {
  const auto report = std::make_shared<Report>();
  CLI::App* command = app.add_subcommand("report", "Write stored results again, in any format");
  command
      ->add_option("FILE", report->paths,
                   "JSON of 'gmpbench switch', or of one 'gmpbench profile'; - is standard input")
      ->required()
      ->type_name("");
  report->output.add_options(*command);
  command->callback([report] { report->run(); });
}

}  // namespace cmd
