// Parses the command line, runs one subcommand, and is the one place that prints errors.
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <new>
#include <sstream>

#include "cmd/commands.hpp"
#include "cmd/output.hpp"
#include "probes/instruments/process/interrupt.hpp"
#include "results/model/text.hpp"

namespace {

using cmd::ExitCode;

void add_commands(CLI::App& app) {
  cmd::add_switch(app);
  cmd::add_profile(app);
  cmd::add_report(app);
  cmd::add_compare(app);
  cmd::add_doctor(app);
  cmd::add_list(app);
  cmd::add_bench(app);
  cmd::add_trace(app);
}

// Else the next file opened would take a closed descriptor's number, and receive what was meant for it.
// The stand-in for standard output is read-only, so writing there still fails.
void fill_closed_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// A closed pipe or a file size limit then fails one write, and the other outputs are still written.
// A handler, unlike SIG_IGN, is not passed on to the programs that this one starts.
void survive_failed_writes() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    std::signal(signal, [](int) {});
  }
}

ExitCode fail(ExitCode code, const std::string& message) {
  std::istringstream lines(message);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    text += (text.empty() ? "gmpbench: " : "  ") + results::printable(line) + '\n';
  }
  std::fputs(text.c_str(), stderr);
  return code;
}

ExitCode usage_error(CLI::App& app, const CLI::ParseError& error) {
  if (const auto chosen = app.get_subcommands(); !chosen.empty()) {
    return fail(ExitCode::usage,
                fmt::format("{}\nSee 'gmpbench {} --help'.", error.what(), chosen.front()->get_name()));
  }
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  const std::vector<std::string> unknown = app.remaining();
  return fail(ExitCode::usage,
              fmt::format("{}; choose from {}\nSee 'gmpbench --help'.",
                          unknown.empty() ? "no command given" : "unknown command '" + unknown.front() + "'",
                          fmt::join(names, ", ")));
}

ExitCode run(int argc, char** argv) {
  CLI::App app("What a goroutine switch costs on this CPU, and where the time goes.", "gmpbench");
  app.set_version_flag("--version", "gmpbench " GMPBENCH_VERSION);
  app.ignore_case();
  add_commands(app);
  app.require_subcommand(1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) return usage_error(app, error);
    std::ostringstream help;
    app.exit(error, help);
    cmd::print(help.str());
  }
  return ExitCode::done;
}

ExitCode run_and_report(int argc, char** argv) {
  try {
    const ExitCode code = run(argc, argv);
    if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return fail(ExitCode::failed, "cannot write standard output: it is closed, or its disk is full");
    }
    return code;
  } catch (const cmd::Exit& exit) {
    return fail(exit.code(), exit.what());
  } catch (const probes::Interrupted& interrupted) {
    return fail(ExitCode::interrupted, interrupted.what());
  } catch (const std::invalid_argument& error) {
    return fail(ExitCode::usage, error.what());
  } catch (const std::bad_alloc&) {
    return fail(ExitCode::failed, "out of memory; try a smaller job, or raise the limit (ulimit -v)");
  } catch (const std::exception& error) {
    return fail(ExitCode::failed, error.what());
  }
}

}  // namespace

int main(int argc, char** argv) {
  fill_closed_descriptors();
  survive_failed_writes();
  return static_cast<int>(run_and_report(argc, argv));
}
