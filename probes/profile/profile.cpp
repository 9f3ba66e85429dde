#include "probes/profile/profile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/process/interrupt.hpp"
#include "probes/instruments/process/process.hpp"
#include "probes/profile/estimate/figures.hpp"
#include "probes/profile/observed/recording.hpp"
#include "probes/profile/watch/watcher.hpp"
#include "results/model/text.hpp"

namespace profile {
namespace {

using Wake = OwnSettings::Wake;

constexpr double kDefaultAttachSeconds = 10;
// A wrapper that has ended may have left a process that is about to start the program.
constexpr double kLongestWaitForProgram = 10;

void describe_machine(Observations& seen, const std::vector<int>& cpus) {
  seen.machine = {{"arch", std::string(instruments::native_arch())},
                  {"cpu_model", instruments::cpu_model(cpus.front())},
                  {"cpus_allowed", static_cast<double>(cpus.size())},
                  {"emulated", instruments::emulation().has_value()}};
  for (const auto& [name, text] : instruments::machine_facts(cpus.front())) seen.machine[name] = text;
  if (instruments::emulation())
    seen.notes.emplace_back("This machine is emulated, so the times and shares say nothing of a real one.");
}

Outcome outcome_of(const Observations& seen) {
  Outcome outcome;
  outcome.answered = estimate(outcome.profile, seen);
  return outcome;
}

class Session {
 public:
  explicit Session(const Request& request) : request_(request), programs_(request.program) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { end_children(); }

  Outcome run() {
    Watcher::Scope scope = request_.command.empty() ? scope_of_process() : scope_of_command();
    try {
      bpf_.emplace();
    } catch (const std::runtime_error& refusal) {
      why_no_bpf_ = refusal.what();
    }
    if (!request_.command.empty()) {
      children_.command = std::make_unique<Command>(
          file_, request_.command, Command::Options{request_.environment, request_.keeps_output}, settings_);
    }
    wait_out_delay();
    Watcher watcher(std::move(scope), settings_, programs_, children_, bpf_ ? &*bpf_ : nullptr);
    watcher.begin();
    if (request_.command.empty()) check_attached(watcher);
    if (!request_.load.empty() && wake_ == Wake::time) {
      children_.load =
          std::make_unique<Command>("/bin/sh", std::vector<std::string>{"sh", "-c", request_.load},
                                    Command::Options{{}, true, true}, settings_);
    }
    const Wake wake = watcher.watch(wake_ == Wake::time ? seconds() : 0, [&] { return has_ended(watcher); });
    // A Ctrl-C may end the command before gmpbench hears of it.
    if (wake_ == Wake::time) wake_ = wake != Wake::time ? wake : settings_.sleep(0);
    const std::string failure = wake_ == Wake::time ? failure_so_far() : "";
    end_children();
    return outcome(failure);
  }

 private:
  void throw_if_refused() const {
    if (!programs_.refusals().empty()) throw std::invalid_argument(*programs_.refusals().begin());
    if (!programs_.closed.empty()) throw std::runtime_error(programs_.closed);
  }

  [[noreturn]] void throw_no_program(const std::string& subject, const std::string& otherwise) const {
    throw_if_refused();
    if (programs_.passed_over().empty())
      throw std::invalid_argument(subject + " is not a Go program, and " + otherwise);
    throw std::invalid_argument(fmt::format(
        "{} ran {}, but only {}; choose one of those with --program", subject,
        request_.program.empty() ? "no Go program of yours" : "no Go program named " + request_.program,
        fmt::join(programs_.passed_over(), ", ")));
  }

  Watcher::Scope scope_of_command() {
    const std::string& name = request_.command.front();
    const auto file = probes::find_program(name);
    if (!file)
      throw std::invalid_argument(fmt::format("cannot run {}: there is no such executable file", name));
    file_ = *file;
    if (programs_.binary_at(file_, name)) {
      if (const std::string cause = why_not_readable_once_started(file_); !cause.empty())
        throw std::runtime_error(fmt::format("cannot profile {}: {}", name, cause));
    }
    throw_if_refused();
    return {[this] { return children_.of_command(); }, true, request_.delay_seconds == 0};
  }

  // A Go program is watched alone, and anything else as the wrapper of one.
  Watcher::Scope scope_of_process() {
    const pid_t process = request_.process;
    if (!is_alive(process))
      throw std::invalid_argument(fmt::format("there is no process {}; it may have ended", process));
    if (const std::string owner = status_of(process, "Tgid"); owner != std::to_string(process))
      throw std::invalid_argument(fmt::format("{} is a thread; its process is {}", process, owner));
    const auto modules = programs_.modules_of(process, false);
    const bool is_program =
        !modules.empty() && programs_.program_of(modules[0].first.binary, modules[0].second) != nullptr;
    if (!programs_.refusals().empty()) throw_if_refused();
    return {[process] { return std::vector{process}; }, !is_program, false};
  }

  void check_attached(const Watcher& watcher) const {
    if (!watcher.has_targets() && wake_ == Wake::time)
      throw_no_program(fmt::format("process {}", request_.process), "has none below it");
    if (request_.load.empty())
      request_.note(
          fmt::format("profiling process {} for {:g} s; Ctrl-C ends it sooner", request_.process, seconds()));
  }

  [[nodiscard]] double seconds() const {
    const bool has_own_end = !request_.command.empty() || !request_.load.empty();
    return request_.seconds.value_or(has_own_end ? std::numeric_limits<double>::infinity()
                                                 : kDefaultAttachSeconds);
  }

  void wait_out_delay() {
    for (const double end = monotonic_seconds() + request_.delay_seconds;
         wake_ == Wake::time && monotonic_seconds() < end;) {
      wake_ = settings_.sleep(std::clamp(end - monotonic_seconds(), 0.0, 0.05));
      children_.reap();
      if (!children_.command) continue;
      children_.command->relay_output();
      if (!children_.command->has_ended() || !children_.of_command().empty()) continue;
      const std::string failure = children_.command->failure();
      throw std::runtime_error(fmt::format("{} {} before the delay was over", request_.command.front(),
                                           failure.empty() ? "ended" : failure));
    }
  }

  bool has_ended(const Watcher& watcher) {
    if (children_.load && children_.load->has_ended()) return true;
    if (watcher.has_targets()) return false;
    if (!children_.command) return !is_alive(request_.process);
    if (!children_.command->has_ended()) return false;
    if (!command_ended_at_) command_ended_at_ = monotonic_seconds();
    return !programs_.ranked().empty() || children_.of_command().empty() ||
           monotonic_seconds() - *command_ended_at_ > kLongestWaitForProgram;
  }

  [[nodiscard]] std::string failure_so_far() const {
    if (children_.command && !children_.command->failure().empty())
      return fmt::format("{} {}", request_.command.front(), children_.command->failure());
    if (children_.load && !children_.load->failure().empty()) return "the load " + children_.load->failure();
    if (children_.load && !children_.load->has_ended() && ended_by_itself())
      return "the program ended before the load did";
    return {};
  }

  [[nodiscard]] bool ended_by_itself() const {
    return children_.command ? command_ended_at_.has_value() : !is_alive(request_.process);
  }

  // A command that has ended by itself may mean to leave something behind, such as an agent.
  void end_children() {
    if (std::exchange(children_ended_, true)) return;
    children_.end_load();
    if (!children_.command || (ended_by_itself() && !request_.leaves_nothing)) return;
    if (const pid_t left = children_.end_command(wake_ != Wake::keyboard, request_.leaves_nothing); left != 0)
      request_.note(fmt::format("the command has not ended, and is left running as process {}", left));
  }

  Outcome outcome(const std::string& failure) {
    const std::string command_output = children_.command ? children_.command->relay_output() : "";
    const std::string load_output = children_.load ? children_.load->relay_output() : "";
    const std::vector<Program*> ranked = programs_.ranked();
    if (ranked.empty() || (ranked[0]->seen.cpu_seconds == 0 && !programs_.closed.empty())) {
      if (wake_ != Wake::time && programs_.closed.empty()) throw probes::Interrupted();
      throw_no_program(
          request_.command.empty() ? "the process" : request_.command.front(),
          "started none that ran for long enough to be seen" + (failure.empty() ? "" : "; " + failure));
    }
    Observations& seen = ranked[0]->seen;
    describe_machine(seen, cpus_);
    add_notes(seen.notes, ranked);
    Outcome outcome = outcome_of(seen);
    outcome.failure = failure;
    outcome.interrupted = wake_ != Wake::time;
    outcome.command_output = command_output;
    outcome.load_output = load_output;
    if (request_.records) outcome.recording = recording_of(seen);
    return outcome;
  }

  void add_notes(std::vector<std::string>& notes, const std::vector<Program*>& ranked) const {
    if (!bpf_) {
      notes.push_back(fmt::format(
          "The memory sampler sees no instruction, so its intervals are wider. The bpf sampler does, but {}.",
          why_no_bpf_));
    }
    if (ranked.size() > 1) {
      notes.push_back(fmt::format(
          "There were {}. This one used the most CPU time; the next was {}, with {} s. --program chooses.",
          results::counted(ranked.size(), "Go program"), ranked[1]->seen.program,
          results::figure_text(ranked[1]->seen.cpu_seconds)));
    }
    for (const std::string& refusal : programs_.refusals()) notes.push_back("Left out: " + refusal + ".");
    if (!programs_.closed.empty()) notes.push_back("Left out: " + programs_.closed + ".");
  }

  const Request& request_;
  std::vector<int> cpus_ = instruments::allowed_cpus();
  OwnSettings settings_;
  Children children_{settings_};
  Programs programs_;
  std::optional<BpfSampler> bpf_;
  std::string why_no_bpf_;
  std::string file_;
  Wake wake_ = Wake::time;
  std::optional<double> command_ended_at_;
  bool children_ended_ = false;
};

}  // namespace

Outcome take_profile(const Request& request) { return Session(request).run(); }

Outcome replay(std::string_view recording) { return outcome_of(read_recording(recording)); }

}  // namespace profile
