// gmpbench report: writes stored results again.
#include <CLI/CLI.hpp>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/files.hpp"
#include "cmd/output.hpp"
#include "results/measurement.hpp"

namespace cmd {
namespace {

struct Report {
  std::vector<std::string> paths;
  Output output;

  void run() {
    output.prepare(paths);
    std::vector<results::Run> runs;
    for (const std::string& path : paths) {
      for (results::Run& stored : read_results(path)) runs.push_back(std::move(stored));
    }
    output.write(results::without_copies(std::move(runs)));
  }
};

}  // namespace

void add_report(CLI::App& app) {
  const auto report = std::make_shared<Report>();
  CLI::App* command = app.add_subcommand("report", "Write stored results again, in any format");
  command->add_option("FILE", report->paths, "JSON results of 'gmpbench switch'; - is standard input")
      ->required()
      ->type_name("");
  report->output.add_options(*command);
  command->callback([report] { report->run(); });
}

}  // namespace cmd
