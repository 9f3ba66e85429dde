// gmpbench profile: what switching costs in the user's own Go program.
#include "probes/profile/profile.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <limits>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/experiment.hpp"
#include "cmd/files.hpp"
#include "cmd/output.hpp"
#include "cmd/quantities.hpp"
#include "cmd/status.hpp"
#include "probes/instruments/process/interrupt.hpp"
#include "results/model/measurement.hpp"
#include "results/model/run_id.hpp"
#include "results/model/text.hpp"
#include "results/profile_writers.hpp"

namespace cmd {
namespace {

void describe(results::Profile& profile, const std::string& label) {
  profile.run_id = results::new_run_id();
  profile.label =
      label.empty() ? results::fact_text(profile.machine, "cpu_model") : results::valid_utf8(label);
  profile.tool = {{"version", GMPBENCH_VERSION}};
}

double seconds_of(std::string_view flag, const std::string& text) {
  return std::chrono::duration<double>(parse_duration(flag, text)).count();
}

struct Profile {
  std::vector<std::string> command;
  std::optional<std::string> process;
  std::optional<std::string> duration;
  std::optional<std::string> delay;
  std::string program;
  std::string load;
  std::string record;
  std::string replay;
  std::string label;
  ExperimentOptions experiment;
  OutputOf<results::Profiles, results::profiles_formats> output;

  [[nodiscard]] profile::Request request() const {
    if (command.empty() == !process && !experiment.has_sides()) {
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
    if (duration) request.seconds = seconds_of("--duration", *duration);
    if (delay) request.delay_seconds = seconds_of("--delay", *delay);
    request.program = program;
    request.load = load;
    request.records = !record.empty();
    return request;
  }

  [[nodiscard]] profile::Outcome replayed() {
    output.prepare({&replay, 1});
    const std::string text = read_text(replay);
    try {
      return profile::replay(text);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(replay + " " + error.what());
    }
  }

  [[nodiscard]] profile::Outcome taken() {
    profile::Request wanted = request();
    const profile::Work work = experiment.work();
    profile::prepare_count(work, wanted);
    std::vector<std::string> kept(command.begin(), command.begin() + (command.empty() ? 0 : 1));
    if (wanted.records) {
      if (!kept.empty() &&
          std::filesystem::weakly_canonical(record) == std::filesystem::weakly_canonical(kept[0]))
        throw std::invalid_argument(record +
                                    " is the program, and --record would replace it; choose another name");
      check_writable(record);
      kept.push_back(record);
    }
    output.prepare(kept);
    profile::Outcome outcome = profile::take_profile(wanted);
    if (wanted.records) write_file(record, outcome.recording);
    profile::add_unit_rows(work, wanted, outcome);
    return outcome;
  }

  void run_experiment() {
    const profile::Experiment wanted = experiment.experiment(request(), label);
    output.prepare(std::span(command).first(std::min<std::size_t>(1, command.size())));
    probes::catch_interrupts();
    profile::Runs runs = profile::run_experiment(wanted, profile::take_profile);
    for (results::Profile& profile : runs.profiles) describe(profile, std::string(profile.label));
    if (!runs.profiles.empty()) output.write(runs.profiles);
    const std::string kept =
        runs.profiles.empty()
            ? "no run had finished"
            : "the output has the " + results::counted(runs.profiles.size(), "finished run");
    if (runs.interrupted) throw Exit(ExitCode::interrupted, "interrupted; " + kept);
    if (!runs.failure.empty()) throw Exit(ExitCode::failed, runs.failure + "; " + kept);
    if (!runs.answered) throw Exit(ExitCode::undecided, "no run had enough to judge; make each one longer");
  }

  void run() {
    if (experiment.has_several_runs()) return run_experiment();
    profile::Outcome outcome = replay.empty() ? taken() : replayed();
    describe(outcome.profile, label);
    output.write({&outcome.profile, 1});
    if (!outcome.failure.empty()) throw Exit(ExitCode::failed, outcome.failure + "; the profile was written");
    if (!outcome.answered) throw Exit(ExitCode::undecided, outcome.profile.verdict.front());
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
  command->add_option("--delay", options->delay, "Let the program start, or warm up, for this long first")
      ->type_name("TIME");
  command
      ->add_option("--program", options->program,
                   "Which of the Go programs to report (default: the busiest, but none of Go's own tools)")
      ->type_name("NAME");
  command
      ->add_option("--load", options->load,
                   "Run this shell command beside it, and profile for as long as that runs")
      ->type_name("COMMAND");
  command->add_option("--record", options->record, "Also save the raw observations")->type_name("FILE");
  command->add_option("--replay", options->replay, "Estimate saved observations again, and watch nothing")
      ->type_name("FILE")
      ->excludes("COMMAND", "--pid", "--duration", "--delay", "--program", "--load", "--record");
  command->add_option("--label", options->label, "A name for this profile (default: the CPU model)")
      ->type_name("TEXT");
  options->experiment.add_options(*command);
  command->get_option("--record")->excludes("--side", "--procs", "--runs");
  command->get_option("--replay")->excludes("--side", "--procs", "--runs", "--ops", "--ops-from");
  options->output.add_options(*command);
  command->positionals_at_end();
  command->callback([options] { options->run(); });
}

}  // namespace cmd
