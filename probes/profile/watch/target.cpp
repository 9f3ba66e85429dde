#include "probes/profile/watch/target.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

namespace profile {
namespace {

constexpr double kFading = 0.9;  // at each survey
// From the timer's interrupt, which takes a thread off its CPU, until gmpbench reads the clock.
constexpr double kWakeUpSeconds = 20e-6;

// The three numbers of /proc/PID/schedstat.
struct Accounts {
  double ran = 0;
  double waited = 0;  // for a CPU; a wait is added when it ends
  std::uint64_t arrivals = 0;
};

Accounts accounts_of(const Target::Thread& thread) {
  std::array<char, 96> text{};
  thread.accounts.read(std::span(text).first(text.size() - 1));
  char* at = text.data();
  const auto next = [&at] { return std::strtoull(at, &at, 10); };
  return {1e-9 * static_cast<double>(next()), 1e-9 * static_cast<double>(next()), next()};
}

// A field of /proc/PID/stat, by its number in proc(5). The second is a name, which may hold anything.
std::string field_of(const Target::Thread& thread, int number) {
  std::array<char, 1024> buffer{};
  std::string_view text = thread.state.read(buffer);
  text.remove_prefix(std::min(text.rfind(')'), text.size()));
  for (int field = 2; field < number; ++field) text.remove_prefix(std::min(text.find(' '), text.size() - 1) + 1);
  return std::string(text.substr(0, text.find(' ')));
}

}  // namespace

bool Target::Thread::is_runnable() const { return field_of(*this, 3) == "R"; }

std::optional<int> Target::Thread::last_cpu() const {
  const std::string text = field_of(*this, 39);
  return text.empty() ? std::nullopt : std::optional(std::stoi(text));
}

Target::Target(Program& program, pid_t process, Address entry, double cpu_before, bool from_start)
    : program_(program),
      process_(process),
      entry_(entry),
      memory_(proc_path(process, "mem")),
      unwinder_(*program.binary, entry - program.binary->image.entry()),
      counters_(*program.binary, entry - program.binary->image.entry(), from_start),
      cpu_seen_(cpu_before),
      cpu_counted_(cpu_before),
      counting_(from_start) {
  if (!memory_ && is_alive(process)) program.seen.stops_refused = why_not_traceable(process);
}

bool Target::runs() const {
  // The open file stays with the memory that the process had then.
  std::array<char, 1> byte{};
  return memory_ ? !memory_.read(byte, entry_).empty() : entry_of(process_) == entry_;
}

void Target::survey_threads() {
  std::map<pid_t, Thread> now;
  for (const pid_t id : threads_of(process_)) {
    auto known = threads_.extract(id);
    Thread thread = known ? std::move(known.mapped())
                          : Thread{id, Descriptor(proc_path(process_, id, "stat")),
                                   Descriptor(proc_path(process_, id, "schedstat"))};
    const double ran = accounts_of(thread).ran;
    thread.recent = kFading * thread.recent + (known ? ran - thread.ran : std::min(ran, 0.01));
    thread.ran = ran;
    now.emplace(id, std::move(thread));
  }
  threads_ = std::move(now);
}

double Target::read_counters() {
  Observations& seen = program_.seen;
  const double cpu = cpu_seconds_of(process_).value_or(cpu_seen_);
  seen.cpu_seconds += cpu - cpu_seen_;
  cpu_seen_ = cpu;
  if (counters_.read(memory_, seen.counts)) {
    if (counting_) seen.counts.cpu_seconds += cpu - cpu_counted_;
    counting_ = true;
    cpu_counted_ = cpu;
  }
  return cpu;
}

void Target::sample(const Thread& thread, double woke, double weight, const Reaped& reaped) {
  if (!memory_ || !thread.is_runnable()) return;
  const Accounts before = accounts_of(thread);
  std::optional<Registers> registers;
  Sample sample;
  Accounts after;
  double stopped = 0;
  {
    const Stop stop(process_, thread.id, reaped);
    stopped = monotonic_seconds();
    if (stop.refused() && runs() && thread.is_runnable())
      program_.seen.stops_refused = why_not_traceable(process_);
    if (stop.holds()) registers = stopped_registers(thread.id);
    if (!registers) return;
    sample = unwinder_.sample_of(*registers, memory_);
    after = accounts_of(thread);
  }
  // A runnable thread may only be waiting for a CPU, most often just after it was woken, and such samples
  // would all fall to the scheduler. One that needed no new turn to reach the stop was running. So was one
  // that had gone to sleep since, or that lost its CPU to gmpbench itself.
  const bool kept_cpu = after.arrivals == before.arrivals;
  const bool was_woken =
      registers->in_system_call && !registers->broken_off && unwinder_.sleeps(sample.thread);
  const bool displaced = !was_woken && after.waited - before.waited <= stopped - woke + kWakeUpSeconds;
  if ((kept_cpu || displaced) && runs()) program_.seen.stops[std::move(sample)].add(weight);
}

}  // namespace profile
