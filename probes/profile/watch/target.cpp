#include "probes/profile/watch/target.hpp"

#include <sched.h>

#include <array>

namespace profile {
namespace {

// From the timer's interrupt, which takes a thread off its CPU, until gmpbench reads the clock.
constexpr double kWakeUpSeconds = 20e-6;

}  // namespace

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
    now.emplace(id, known ? std::move(known.mapped()) : Thread(process_, id)).first->second.survey();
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

// A thread that only waits for a CPU uses no CPU time, and has most often just been woken, so that a sample
// of it would wrongly fall to the scheduler. The exception is one that has just lost its CPU to gmpbench.
void Target::sample(Thread& thread, double woke, double weight, const Reaped& reaped) {
  if (!memory_) return;
  const Thread::Look look = thread.look();
  program_.seen.sleeps += look.sleeps;
  const bool running = look.state == Thread::Look::running;
  if (!running && (look.state == Thread::Look::asleep || thread.last_cpu() != sched_getcpu())) return;
  Sample sample;
  {
    const Stop stop(process_, thread.id(), running, reaped);
    if (stop.refused() && runs() && thread.last_cpu())
      program_.seen.stops_refused = why_not_traceable(process_);
    const auto registers = stop.holds() ? stopped_registers(thread.id()) : std::nullopt;
    if (!registers) return;
    sample = unwinder_.sample_of(*registers, memory_);
    if (!running) {
      const bool was_woken = registers->in_system_call && unwinder_.sleeps(sample.thread);
      const double waited = thread.accounts().waited - look.accounts.waited;
      if (was_woken || waited > monotonic_seconds() - woke + kWakeUpSeconds) return;
    }
  }
  if (runs()) program_.seen.stops[std::move(sample)].add(weight);
}

}  // namespace profile
