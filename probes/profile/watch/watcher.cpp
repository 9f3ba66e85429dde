#include "probes/profile/watch/watcher.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace profile {
namespace {

// Looks in a second at a busy thread. In a virtual machine a stop may cost it 70 µs and a tick of the timer
// 30 µs, and together they must stay under 3%.
constexpr double kRateBesideTimer = 150, kRateAlone = 250;
constexpr double kHighestRate = 4000;  // at all threads together
constexpr double kIdleFactor = 0.125;  // of the rate, at one idle thread
constexpr double kBusyShare = 0.05;    // of the busiest thread's recent CPU time

// A chore is done this often, or more rarely if it would take over 0.5% of a CPU.
class Chore {
 public:
  template <typename Work>
  void do_if_due(Work work) {
    const double start = monotonic_seconds();
    if (start < due_) return;
    work();
    due_ = start + std::clamp(200 * (monotonic_seconds() - start), 0.005, 0.1);
  }

 private:
  double due_ = 0;
};

// A look must come when its timer fires, not when the program next gives up a CPU. Since Linux 6.12 a short
// time slice grants that. There are descriptors for each thread on each CPU. The command inherits none of
// this.
void prepare_this_process() {
  prctl(PR_SET_TIMERSLACK, 1);
  struct {
    std::uint32_t size = 48, policy = 0;
    std::uint64_t flags = 0;
    std::int32_t nice = getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t slice_ns = 100'000, deadline = 0, period = 0;
  } attributes;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

TimerSampler prepared_timer(pid_t root) {
  prepare_this_process();
  return TimerSampler(root);
}

}  // namespace

Watcher::Watcher(pid_t root, bool launched, Programs& programs, Reaped reaped)
    : root_(root),
      launched_(launched),
      programs_(programs),
      reaped_(std::move(reaped)),
      timer_(prepared_timer(root)) {}

void Watcher::adopt(pid_t id, Process& process) {
  if (!has_called_exec(id)) return;
  const std::string file = proc_path(id, "exe");
  std::error_code ignored;
  const std::shared_ptr<Program> program = programs_.at(file, std::filesystem::read_symlink(file, ignored));
  const auto entry = program ? entry_of(id) : std::nullopt;
  const bool from_start = launched_ || !first_survey_;
  if (!program || !from_start) process.cpu_seconds = cpu_seconds_of(id).value_or(0);
  if (!entry) return;
  auto target = std::make_unique<Target>(*program, id, *entry, process.cpu_seconds, from_start);
  // Unless an exec came between these steps.
  if (programs_.at(file, {}) == program && entry_of(id) == entry) process.target = std::move(target);
}

void Watcher::survey() {
  collect();
  for (const pid_t id : launched_ ? family_of(root_) : std::vector{root_}) processes_.try_emplace(id);
  for (auto& [id, process] : processes_) {
    if (!process.target || !process.target->runs()) {
      process.gone = !is_alive(id);
      if (process.gone) continue;
      process.target.reset();
      adopt(id, process);
    }
    if (process.target) process.target->survey_threads();
  }
  first_survey_ = false;
  choose_rates();
}

void Watcher::choose_rates() {
  candidates_.clear();
  double busiest = 0;
  for (const auto& [id, process] : processes_) {
    if (!process.target || process.gone) continue;
    for (auto& [thread_id, thread] : process.target->threads()) {
      candidates_.push_back({process.target.get(), &thread, 0});
      busiest = std::max(busiest, thread.recent());
    }
  }
  const auto is_idle = [&](const Candidate& candidate) {
    return candidate.thread->recent() < kBusyShare * busiest;
  };
  const auto idle = static_cast<double>(std::count_if(candidates_.begin(), candidates_.end(), is_idle));
  const double busy_rate = timer_.kind() == Timer::none ? kRateAlone : kRateBesideTimer;
  std::vector<double> rates;
  for (Candidate& candidate : candidates_) {
    candidate.rate = busy_rate * (is_idle(candidate) ? std::min(kIdleFactor, 1 / idle) : 1);
    rates.push_back(candidate.rate);
  }
  rate_ = std::accumulate(rates.begin(), rates.end(), 0.0);
  choice_ = {rates.begin(), rates.end()};
}

void Watcher::collect() {
  for (auto& [id, process] : processes_) {
    if (process.target) process.cpu_seconds = process.target->read_counters();
  }
}

Signals::Wake Watcher::watch(const Signals& signals, double seconds, const std::function<bool()>& has_ended) {
  const auto take_tick = [this](const TimerSampler::Tick& tick) {
    const auto process = processes_.find(tick.process);
    if (process == processes_.end() || !process->second.target) return;
    const Target& target = *process->second.target;
    const Sample sample{target.unwinder().stack_of(tick.registers, tick.top, tick.returns), tick.in_kernel};
    target.program().seen.ticks[sample].add(TimerSampler::kPeriod);
  };
  const double start = monotonic_seconds();
  double looked = start;
  Signals::Wake wake = Signals::Wake::time;
  bool ended = false;
  Chore surveys;
  Chore readings;
  while (wake == Signals::Wake::time && !ended && looked - start < seconds) {
    surveys.do_if_due([&] {
      // A process that has ended stays until its last ticks are in, and a new one is known before its first.
      survey();
      timer_.drain(take_tick);
      std::erase_if(processes_, [](const auto& entry) { return entry.second.gone; });
    });
    readings.do_if_due([&] {
      collect();
      ended = has_ended();
    });
    // The thread is chosen before the sleep, so that the look follows the wake-up at once, before the
    // program can feel it. It stands for all the time since the last look, over its chance to be chosen.
    const Candidate* const candidate = candidates_.empty() ? nullptr : &candidates_[choice_(random_)];
    const double pause = 1 / (candidate != nullptr ? std::min(rate_, kHighestRate) : kRateAlone);
    wake = signals.sleep(pause * std::uniform_real_distribution(0.5, 1.5)(random_));
    const double woke = monotonic_seconds();
    if (candidate != nullptr && wake == Signals::Wake::time) {
      candidate->target->sample(*candidate->thread, woke, (woke - looked) * rate_ / candidate->rate, reaped_);
    }
    looked = woke;
  }
  collect();
  timer_.drain(take_tick);
  for (const auto& program : programs_.ranked()) {
    program->seen.timer = timer_.kind();
    program->seen.wall_seconds = looked - start;
  }
  return wake;
}

}  // namespace profile
