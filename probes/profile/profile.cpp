#include "probes/profile/profile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "probes/instruments/process/process.hpp"
#include "probes/profile/estimate/figures.hpp"
#include "probes/profile/watch/watcher.hpp"
#include "results/model/text.hpp"

namespace profile {
namespace {

constexpr double kDefaultAttachSeconds = 10;
constexpr double kShutdownSeconds = 10;

void throw_if_refused(const Programs& programs) {
  if (!programs.refusals().empty()) throw std::invalid_argument(programs.refusals().front());
}

std::string name_of(const Program& program) { return std::filesystem::path(program.path).filename(); }

results::Profile profile_of(const Programs& programs) {
  const std::vector<std::shared_ptr<Program>> ranked = programs.ranked();
  const Program& first = *ranked.front();
  results::Profile profile;
  profile.program = name_of(first);
  profile.runtime_version = first.binary->version;
  add_figures(profile, first.seen, *first.binary);
  if (ranked.size() > 1) {
    profile.notes.push_back(fmt::format(
        "The command ran {}. This is the one that used the most CPU time; the next was {}, with {} s.",
        results::counted(ranked.size(), "Go program"), name_of(*ranked[1]),
        results::figure_text(ranked[1]->seen.cpu_seconds)));
  }
  for (const std::string& refusal : programs.refusals())
    profile.notes.push_back("Left out: " + refusal + ".");
  return profile;
}

Outcome attach(const Request& request) {
  const pid_t process = request.process;
  if (!is_alive(process))
    throw std::invalid_argument(fmt::format("there is no process {}; it may have ended", process));
  if (const std::string owner = status_of(process, "Tgid"); owner != std::to_string(process)) {
    throw std::invalid_argument(fmt::format("{} is a thread; its process is {}", process, owner));
  }
  const auto refusal = [&] {
    return std::runtime_error(
        fmt::format("cannot attach to process {}: {}", process, why_not_traceable(process)));
  };
  const std::string file = proc_path(process, "exe");
  std::error_code error;
  const std::string path = std::filesystem::read_symlink(file, error);
  if (error == std::errc::permission_denied) throw refusal();
  Programs programs;
  if (!programs.at(file, path)) {
    throw_if_refused(programs);
    throw std::invalid_argument(
        fmt::format("process {} ({}) is not a Go program; if it started one, give that one's PID", process,
                    error ? "no file" : path));
  }
  const Signals signals;
  Watcher watcher(process, false, programs, [](const siginfo_t&) {});
  if (watcher.timer() == Timer::none &&
      (!Descriptor(proc_path(process, "mem")) || status_of(process, "TracerPid") != "0")) {
    throw refusal();
  }
  const double seconds = request.seconds.value_or(kDefaultAttachSeconds);
  request.note(fmt::format("profiling process {} for {:g} s; Ctrl-C ends it sooner", process, seconds));
  watcher.watch(signals, seconds, [&] { return !is_alive(process); });
  return {profile_of(programs), {}};
}

// The terminal has sent its Ctrl-C to the command as well, and a second signal might cut its shutdown short.
void end(Command& command, Signals::Wake cause, const Signals& signals, const Request& request) {
  const std::vector<pid_t> family = family_of(command.id());
  if (cause != Signals::Wake::keyboard) {
    for (const pid_t process : family) kill(process, SIGTERM);
  }
  const double deadline = monotonic_seconds() + kShutdownSeconds;
  while (monotonic_seconds() < deadline && signals.sleep(0.005) == Signals::Wake::time) {
    if (std::none_of(family.begin(), family.end(), is_alive)) return;
  }
  request.note(fmt::format("the command has not ended, and is left running as process {}",
                           *std::max_element(family.begin(), family.end(),
                                             [](pid_t a, pid_t b) { return !is_alive(a) && is_alive(b); })));
}

Outcome launch(const Request& request) {
  const std::string& name = request.command.front();
  const auto file = probes::find_program(name);
  if (!file)
    throw std::invalid_argument(fmt::format("cannot run {}: there is no such executable file", name));
  Programs programs;
  programs.at(*file, name);
  throw_if_refused(programs);

  const Signals signals;
  Command command(*file, request.command, signals);
  const Reaped reaped = [&command](const siginfo_t& event) { command.note_reaped(event); };
  Watcher watcher(command.id(), true, programs, reaped);
  if (watcher.timer() == Timer::none && Stop(command.id(), command.id(), false, reaped).refused()) {
    throw std::runtime_error(fmt::format("cannot profile {}: perf_event_open is refused, and {}", name,
                                         why_not_traceable(command.id())));
  }
  command.start();
  const Signals::Wake cause =
      watcher.watch(signals, request.seconds.value_or(std::numeric_limits<double>::infinity()),
                    [&] { return command.has_ended(); });
  std::string failure;
  if (!command.has_ended()) {
    end(command, cause, signals, request);
  } else if (cause == Signals::Wake::time && signals.sleep(0) == Signals::Wake::time &&
             !command.failure().empty()) {
    failure = fmt::format("{} {}", name, command.failure());
  }
  if (programs.ranked().empty()) {
    throw_if_refused(programs);
    throw std::invalid_argument(
        fmt::format("{} is not a Go program, and started none that ran for long enough to be seen{}", name,
                    failure.empty() ? "" : "; it " + command.failure()));
  }
  return {profile_of(programs), failure};
}

}  // namespace

Outcome take_profile(const Request& request) {
  return request.command.empty() ? attach(request) : launch(request);
}

}  // namespace profile
