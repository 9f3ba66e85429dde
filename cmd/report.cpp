// gmpbench report: writes stored results again.
#include <CLI/CLI.hpp>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/files.hpp"
#include "cmd/output.hpp"

namespace cmd {
namespace {

struct Report {
  std::vector<std::string> paths;
  Output output;

  void run() {
    output.prepare(paths);
    output.write(read_results(paths));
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
