// gmpbench profile: what switching costs in the user's own Go program.
#include "probes/profile/profile.hpp"

#include <CLI/CLI.hpp>
#include <limits>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/output.hpp"
#include "cmd/quantities.hpp"
#include "cmd/status.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "results/model/run_id.hpp"
#include "results/model/text.hpp"
#include "results/profile_writers.hpp"

namespace cmd {
namespace {

void describe(results::Profile& profile, const std::string& label) {
  const std::vector<int> cpus = instruments::allowed_cpus();
  const std::string model = instruments::cpu_model(cpus.front());
  profile.run_id = results::new_run_id();
  profile.label = label.empty() ? model : results::valid_utf8(label);
  profile.tool = {{"version", GMPBENCH_VERSION}};
  profile.machine = {{"arch", std::string(instruments::native_arch())},
                     {"cpu_model", model},
                     {"cpus_allowed", static_cast<double>(cpus.size())},
                     {"emulated", instruments::emulation().has_value()}};
  for (const auto& [name, text] : instruments::machine_facts(cpus.front())) profile.machine[name] = text;
  if (instruments::emulation()) {
    profile.notes.emplace_back(
        "This machine is emulated, so the times and shares say nothing of a real one.");
  }
}

struct Profile {
  std::vector<std::string> command;
  std::optional<std::string> process;
  std::optional<std::string> duration;
  std::string label;
  OutputOf<const results::Profile&, results::profile_formats> output;

  [[nodiscard]] profile::Request request() const {
    if (command.empty() == !process) {
      throw std::invalid_argument(
          "give either a command or a process, as in 'gmpbench profile -- ./server' or 'gmpbench profile "
          "--pid 1234'");
    }
    profile::Request request{command, 0, {}, note};
    if (process) {
      const std::uint64_t id = parse_count("--pid", *process, 1);
      if (id > std::numeric_limits<pid_t>::max())
        throw std::invalid_argument("there is no process " + *process);
      request.process = static_cast<pid_t>(id);
    }
    if (duration)
      request.seconds = std::chrono::duration<double>(parse_duration("--duration", *duration)).count();
    return request;
  }

  void run() {
    const profile::Request wanted = request();
    output.prepare(std::span(command).first(std::min<std::size_t>(1, command.size())));
    profile::Outcome outcome = profile::take_profile(wanted);
    describe(outcome.profile, label);
    output.write(outcome.profile);
    if (!outcome.failure.empty()) throw Exit(ExitCode::failed, outcome.failure + "; the profile was written");
  }
};

}  // namespace

void add_profile(CLI::App& app) {
  const auto options = std::make_shared<Profile>();
  CLI::App* command =
      app.add_subcommand("profile", "What switching costs in your own Go program, and which lines cause it");
  command->add_option("COMMAND", options->command, "The program to run and its arguments, after --")
      ->type_name("");
  command->add_option("--pid", options->process, "Attach to this running process instead")->type_name("PID");
  command
      ->add_option(
          "--duration", options->duration,
          "How long to profile; a command is then sent SIGTERM (default: until it ends, or 10s with --pid)")
      ->type_name("TIME");
  command->add_option("--label", options->label, "A name for this profile (default: the CPU model)")
      ->type_name("TEXT");
  options->output.add_options(*command);
  command->positionals_at_end();
  command->callback([options] { options->run(); });
}

}  // namespace cmd
