#include "probes/collect/stepped_worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "probes/collect/launch.hpp"
#include "probes/estimate/policy.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/process/interrupt.hpp"
#include "probes/instruments/stepper/tracee.hpp"

namespace probes {
namespace {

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
    : code_(WorkerCode::of(job)), process_(step_command(job, rounds, segments), patience_for(job)) {
  if (code_.borders().mark == 0 || (job.has_phases() && !code_.borders().found())) {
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
                                                 code_.program(), job.subject->arch(), code_.borders().mark)
                 : instruments::ptrace_stepper(process_.id(), static_cast<pid_t>(started.thread));
}

std::optional<std::uint32_t> SteppedWorker::next_path() {
  using instruments::Flow;
  const Borders& borders = code_.borders();
  const std::uint64_t most = is_fast() ? policy::kMostFastSteps : policy::kMostSlowSteps;
  std::uint64_t hash = 0;
  std::size_t length = 0;
  for (bool ended = false; !ended;) {
    if (executed_ + length > most) {
      return std::nullopt;
    }
    if (start_ + length == pending_.size()) {
      throw_if_interrupted();
      pending_.erase(pending_.begin(), pending_.begin() + std::exchange(start_, 0));
      stepper_->advance(pending_);
    }
    const instruments::Executed* first = pending_.data() + start_;
    for (const std::size_t end = pending_.size() - start_; !ended && length < end; ++length) {
      const instruments::Executed& executed = first[length];
      hash = (hash ^ hash >> 32 ^ executed.pc) * 0x9e3779b97f4a7c15;
      ended = executed.pc == borders.mark ||
              (executed.flow == Flow::indirect_jump && borders.resumes(executed.pc));
    }
  }
  const auto path = std::span(pending_).subspan(start_, length);
  start_ += length;
  executed_ += length;
  const auto [place, added] = numbers_.try_emplace({hash, length}, paths_.size());
  if (added) {
    paths_.emplace_back(path.begin(), path.end());
  }
  return place->second;
}

bool SteppedWorker::ends_at_mark(std::uint32_t path) const {
  return paths_[path].back().pc == code_.borders().mark;
}

std::optional<Stretch> SteppedWorker::until_mark() {
  Stretch stretch;
  while (const std::optional<std::uint32_t> path = next_path()) {
    ++stretch[*path];
    if (ends_at_mark(*path)) {
      return stretch;
    }
  }
  return std::nullopt;
}

std::optional<Stretch> SteppedWorker::next_segment() { return until_mark() ? until_mark() : std::nullopt; }

std::optional<std::uint32_t> SteppedWorker::next_switch() {
  if (!std::exchange(past_segments_, true) && !(until_mark() && next_path())) {
    return std::nullopt;
  }
  return next_path();
}

std::int64_t SteppedWorker::switches_in(const Stretch& stretch) const {
  std::int64_t switches = 0;
  for (const auto& [path, times] : stretch) {
    switches += ends_at_mark(path) ? 0 : times;
  }
  return switches;
}

}  // namespace probes
