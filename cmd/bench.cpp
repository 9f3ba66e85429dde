// gmpbench bench: hands its flags to Google Benchmark.
#include <CLI/CLI.hpp>

#include "cmd/commands.hpp"
#include "probes/collect/google_benchmark.hpp"

namespace cmd {

void add_bench(CLI::App& app) {
  CLI::App* command =
      app.add_subcommand("bench", "Run the same workloads under Google Benchmark, with its flags");
  command->set_help_flag();
  command->prefix_command();
  command->callback([command] { probes::run_google_benchmark(command->remaining()); });
}

}  // namespace cmd
