// gmpbench trace: walks through one live switch.
#include "probes/trace/trace.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/output.hpp"
#include "probes/plan/plan.hpp"

namespace cmd {
namespace {

struct Trace {
  std::string arch = "native";
  std::string scenario = "chan-pingpong";

  void run() const {
    probes::Wishes wishes;
    wishes.archs = {arch};
    wishes.scenarios = {scenario};
    const probes::Plan plan = probes::make_plan(wishes, probes::resources_here());
    std::string stories;
    for (const probes::Job& job : plan.jobs) {
      if (const auto story = trace::trace_job(job)) stories += (stories.empty() ? "" : "\n") + *story;
    }
    if (stories.empty()) {
      throw std::invalid_argument(
          fmt::format("{} makes no switch to trace; 'gmpbench list' shows the other scenarios", scenario));
    }
    print(stories);
  }
};

}  // namespace

void add_trace(CLI::App& app) {
  const auto options = std::make_shared<Trace>();
  CLI::App* command = app.add_subcommand("trace", "Walk through one live switch");
  command->add_option("--arch", options->arch, "native (default), amd64 or arm64")->type_name("ARCH");
  command->add_option("--scenario", options->scenario, "What the goroutines do; chan-pingpong by default")
      ->type_name("NAME");
  command->callback([options] { options->run(); });
}

}  // namespace cmd
