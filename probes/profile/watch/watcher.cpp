#include "probes/profile/watch/watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace profile {
namespace {

// The share of a CPU that gmpbench may use. If it has to take that from the program, the slowdown is as
// large.
constexpr double kShareBesideBpf = 0.006, kShareAlone = 0.012, kShareWhenIdle = 0.006;
// A stall of 50 ms needs two looks, which may cost more than that, up to this share.
constexpr double kLongestPause = 0.016, kMostShare = 0.025;
constexpr double kShortestPause = 0.002;
constexpr double kPacingSeconds = 0.2;
constexpr double kIdleCpus = 0.05;
// A look is late if it waited for a CPU, and stands for no more than a kernel's time slice beyond its pause.
constexpr double kLateSeconds = 0.5e-3, kSliceSeconds = 8e-3;
constexpr double kSoonestLibrarySearch = 0.05;
constexpr int kUserTimeField = 14, kChildrenSystemTimeField = 17;

}  // namespace

Watcher::Watcher(Scope scope, const OwnSettings& settings, Programs& programs, Children& children,
                 BpfSampler* bpf)
    : scope_(std::move(scope)), settings_(settings), programs_(programs), children_(children), bpf_(bpf) {}

bool Watcher::has_targets() const {
  return std::ranges::any_of(processes_, [](const auto& entry) { return entry.second.target != nullptr; });
}

void Watcher::begin() {
  turn_.start = monotonic_seconds();
  survey();
  if (!scope_.from_start) {
    // Reading the binaries has taken a while.
    turn_.start = monotonic_seconds();
    family_cpu_before_ = family_cpu_seconds();
  }
  has_begun_ = true;
}

void Watcher::adopt(pid_t id, Process& process, double time) {
  if (!has_called_exec(id)) return;
  auto modules = programs_.modules_of(id, false);
  if (modules.empty() && (time >= process.next_library_search || (!has_begun_ && !scope_.from_start))) {
    process.next_library_search = time + std::max(kSoonestLibrarySearch, (time - process.found_at) / 4);
    modules = programs_.modules_of(id, true);
  }
  Program* const program =
      modules.empty() ? nullptr : programs_.program_of(modules[0].first.binary, modules[0].second);
  const bool from_start = has_begun_ || scope_.from_start;
  if (program == nullptr || !from_start)
    process.cpu_seconds = cpu_seconds_of(id).value_or(process.cpu_seconds);
  if (!from_start) process.cpu_before = process.cpu_seconds;
  if (program == nullptr) return;
  auto target =
      std::make_unique<Target>(programs_, *program, modules[0].first,
                               Target::Origin{id, targets_made_++, process.cpu_seconds, from_start}, bpf_);
  // The process may have called exec between these steps.
  const Address start = program->binary->functions.start();
  const std::string_view code = program->binary->image.from(start).substr(0, 64);
  if (target->runs() && ProcessMemory(id).bytes(start + modules[0].first.shift, code.size()) == code) {
    process.target = std::move(target);
    settings_.keep_clear_of(id);
  } else if (is_alive(id) && (errno == EPERM || errno == ENOSYS || !open_to_read(proc_path(id, "mem")))) {
    programs_.closed = fmt::format("process {} cannot be read: {}", id, why_not_readable(id));
  }
}

void Watcher::retire(Process& process) {
  if (!process.target) return;
  process.target->finish(turn_);
  process.cpu_seconds = process.target->cpu_seconds();
  process.target.reset();
}

void Watcher::drop(pid_t id) {
  const auto found = processes_.find(id);
  if (found == processes_.end()) return;
  drain();
  retire(found->second);
  seen_cpu_seconds_ += cpu_seconds_of(id).value_or(found->second.cpu_seconds) - found->second.cpu_before;
  processes_.erase(found);
}

void Watcher::update(pid_t id, Process& process, double time) {
  if (process.target && process.target->runs()) return;
  if (!is_alive(id)) return drop(id);
  // The samples since an exec are of another program.
  if (process.target) drain(process.target.get());
  retire(process);
  adopt(id, process, time);
}

void Watcher::survey() {
  const double time = monotonic_seconds() - turn_.start;
  // The file ends with the newest PID of this namespace, so a search for children can mostly be left out.
  const std::string load = text_of(load_average_);
  const std::string newest = load.substr(load.rfind(' ') + 1);
  if (!has_begun_ || (scope_.with_descendants && (newest.empty() || newest != newest_process_))) {
    for (const pid_t id : scope_.with_descendants ? family_of(scope_.roots()) : scope_.roots())
      processes_.try_emplace(id, Process{nullptr, 0, 0, time, time + kSoonestLibrarySearch});
  }
  newest_process_ = newest;
  for (auto entry = processes_.begin(); entry != processes_.end();) {
    auto& [id, process] = *entry++;
    update(id, process, time);
  }
}

void Watcher::drain(const Target* stale) {
  if (bpf_ == nullptr) return;
  const double before = own_cpu_seconds();
  bpf_->drain([&](const capture& raw) {
    for (const auto& entry : processes_) {
      Target* const target = entry.second.target.get();
      if (target != nullptr && target != stale && target->number() == raw.target) target->add(raw);
    }
  });
  paced_.draining += own_cpu_seconds() - before;
}

// The samples' cost grows with the CPUs that the program uses, so only one CPU's worth is taken from the
// looks.
void Watcher::set_pace() {
  const double time = monotonic_seconds();
  ++paced_.looks;
  if (time - paced_.time < kPacingSeconds) return;
  double program_cpu = 0;
  for (const auto& entry : processes_)
    program_cpu += entry.second.target ? entry.second.target->cpu_seconds() : 0;
  const double own_cpu = own_cpu_seconds();
  const double cpus = (program_cpu - paced_.program_cpu) / (time - paced_.time);
  const double cost =
      (own_cpu - paced_.own_cpu - paced_.draining * (1 - 1 / std::max(1.0, cpus))) / paced_.looks;
  const double share = cpus < kIdleCpus ? kShareWhenIdle : bpf_ != nullptr ? kShareBesideBpf : kShareAlone;
  const double wanted = std::max(std::clamp(cost / share, kShortestPause, kLongestPause), cost / kMostShare);
  // Reading a new binary is dear, but happens once.
  if (paced_.time > 0) pause_ = std::min(wanted, 2 * pause_);
  paced_ = {time, own_cpu, program_cpu};
}

OwnSettings::Wake Watcher::watch(double seconds, const std::function<bool()>& has_ended) {
  Chore surveys(0.004, 0.001);
  Chore drains(0.05, 1);
  auto wake = OwnSettings::Wake::time;
  for (double time = 0; wake == OwnSettings::Wake::time;) {
    for (const auto& entry : processes_) {
      if (entry.second.target) entry.second.target->look(turn_);
    }
    children_.reap([this](pid_t child) {
      drop(child);
      newest_process_.clear();  // its children are now gmpbench's
    });
    // Until a program is found, nothing else is spent, and nothing can be slowed.
    if (!has_targets()) survey();
    surveys.do_if_due(time, [&] { survey(); });
    drains.do_if_due(time, [&] {
      drain();
      for (Command* command : {children_.command.get(), children_.load.get()}) {
        if (command != nullptr) command->relay_output();
      }
    });
    set_pace();
    if (time >= seconds || has_ended()) break;
    // The pauses vary, so that the looks do not keep step with the program.
    const double pause = std::min(pause_ * std::uniform_real_distribution(0.5, 1.5)(random_), seconds - time);
    const double due = monotonic_seconds() + pause;
    wake = settings_.sleep(pause);
    time = monotonic_seconds() - turn_.start;
    turn_ = {turn_.start, pause + kSliceSeconds, time + turn_.start - due > kLateSeconds};
  }
  finish();
  return wake;
}

// Each process's times include those of the children that it has waited for.
double Watcher::family_cpu_seconds() const {
  double seconds = children_.reaped_cpu_seconds();
  for (const auto& entry : processes_)
    seconds +=
        stat_seconds(text_of(proc_path(entry.first, "stat")), kUserTimeField, kChildrenSystemTimeField);
  return seconds;
}

void Watcher::finish() {
  const double wall = monotonic_seconds() - turn_.start;
  const double now =
      std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  const double family = family_cpu_seconds() - family_cpu_before_;
  while (!processes_.empty()) drop(processes_.begin()->first);
  for (Program* program : programs_.ranked()) {
    Observations& seen = program->seen;
    seen.sampler = bpf_ != nullptr ? Sampler::bpf : Sampler::memory;
    seen.period = bpf_ != nullptr ? BpfSampler::kPeriod : 0;
    seen.wall_seconds = wall;
    seen.started_unix_seconds = now - wall;
    if (program->had_brief_process) seen.unwatched_seconds = std::max(0.0, family - seen_cpu_seconds_);
  }
}

}  // namespace profile
