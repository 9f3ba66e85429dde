#include "probes/collect/stepped_worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "probes/collect/launch.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/process/interrupt.hpp"
#include "probes/instruments/stepper/tracee.hpp"

namespace probes {
namespace {

// A count and not a time, so that a slow or busy machine gives the same figures.
constexpr std::uint64_t kMostInstructions = 1'250'000;

Command step_command(const Job& job, std::uint64_t rounds, int segments) {
  const bool emulated = runs_under_qemu(job.subject->arch());
  // A stop is far cheaper when the stepper shares the worker's CPU.
  instruments::pin_to(job.cpus);
  Command command = job_command(job, job.program(Probe::none),
                                {"mode=step", fmt::format("rounds={}", rounds),
                                 fmt::format("segments={}", segments), fmt::format("stop={:d}", !emulated)});
  if (emulated) {
    // QEMU 8.1 renamed the first.
    command.environment = {{"QEMU_SINGLESTEP", "1"},
                           {"QEMU_ONE_INSN_PER_TB", "1"},
                           {"QEMU_LOG", "exec,nochain"},
                           {"QEMU_LOG_FILENAME", {}},
                           {"QEMU_DFILTER", {}}};
  }
  return command;
}

}  // namespace

SteppedWorker::SteppedWorker(const Job& job, std::uint64_t rounds, int segments)
    : program_(job.program(Probe::none)),
      borders_(borders_of(program_, job.subject->border_names())),
      process_(step_command(job, rounds, segments), patience_for(job)) {
  if (borders_.mark == 0 || (job.has_phases() && !borders_.found())) {
    throw instruments::CannotStep(std::string(kNoBorders));
  }
  std::string printed;
  for (int lines = 0; lines < 2; ++lines) {  // the table's columns, and its one row
    const std::optional<std::string_view> line = process_.read_line(Process::out);
    if (!line) {
      process_.finish();
      break;
    }
    printed.append(*line) += '\n';
  }
  const protocol::StepStart started = protocol::Records(printed).one(protocol::kStepStart);
  units_ = started.units;
  stepper_ = runs_under_qemu(job.subject->arch())
                 ? instruments::qemu_log_stepper([this] { return process_.read_line(Process::err); },
                                                 program_, job.subject->arch(), borders_.mark)
                 : instruments::ptrace_stepper(process_.id(), static_cast<pid_t>(started.thread));
}

std::optional<SteppedWorker::Step> SteppedWorker::step() {
  while (next_ == pending_.size()) {
    throw_if_interrupted();
    pending_.clear();
    next_ = 0;
    stepper_->advance(pending_);
  }
  if (++executed_ > kMostInstructions) {
    return std::nullopt;
  }
  const instruments::Executed executed = pending_[next_++];
  const Phase phase = tracker_.next(executed.pc);
  Step step;
  step.at_mark = executed.pc == borders_.mark;
  step.counts.instructions[phase] = 1;
  step.counts.locked[phase] = executed.locked ? 1 : 0;
  step.counts.lr_moves = std::ranges::count(borders_.lr_moves, executed.pc);
  step.counts.switches = std::exchange(phase_, phase) == kG0ToG && phase != kG0ToG ? 1 : 0;
  return step;
}

std::optional<Counts> SteppedWorker::until_mark() {
  Counts counts;
  while (const std::optional<Step> next = step()) {
    counts += next->counts;
    if (next->at_mark) {
      return counts;
    }
  }
  return std::nullopt;
}

std::optional<Counts> SteppedWorker::next_segment() { return until_mark() ? until_mark() : std::nullopt; }

std::optional<Counts> SteppedWorker::next_switch() {
  if (!std::exchange(past_segments_, true) && !(until_mark() && next_switch())) {
    return std::nullopt;
  }
  Counts counts;
  while (const std::optional<Step> next = step()) {
    counts += next->counts;
    if (counts.switches != 0) {
      return counts;
    }
  }
  return std::nullopt;
}

}  // namespace probes
