// The monitor: a thread without a P, which ends long time slices and takes Ps from long system calls.
#include <algorithm>
#include <mutex>

#include "core/scheduler.hpp"
#include "core/syscall.hpp"

namespace gmp {
namespace {

constexpr std::int64_t kShortestPause = 20'000;
constexpr std::int64_t kLongestPause = 10'000'000;
constexpr int kPassesBeforeBackingOff = 50;
constexpr std::int64_t kTimeSlice = 10'000'000;

// A counter's value, and when sysmon first saw it.
struct Sighting {
  std::uint32_t tick = 0;
  std::int64_t since = 0;

  bool changed(std::uint32_t current, std::int64_t now) {
    if (current == tick && since != 0) return false;
    *this = {current, now};
    return true;
  }
};

struct Watch {
  Sighting slice;
  Sighting syscall;
};

// An M that parked while the P was on no list could not tell whether that was a deadlock.
void finish_retaking() {
  const std::scoped_lock hold(sched->lock);
  sched->retaking = false;
  if (!sched->stopping) check_deadlock();
}

// Returns whether it took the P.
bool retake(P* p, Watch& watch, std::int64_t now) {
  if (p->m == nullptr) return false;
  const bool overdue = !watch.slice.changed(p->schedtick, now) && watch.slice.since + kTimeSlice <= now;
  if (overdue) preempt_one(p, sched->stopping ? Preemption::signal : sched->config.preemption);

  SyscallHold hold(p);
  if (!hold || (!overdue && watch.syscall.changed(p->syscall_tick, now))) return false;
  const bool others_can_work = sched->spinning_count + sched->idle_p_count > 0;
  if (p->queue.empty() && others_can_work && watch.syscall.since + kTimeSlice > now) return false;

  sched->retaking = true;
  ++sched->handoffs;
  hold.take_p();
  handoffp(p);
  finish_retaking();
  return true;
}

// While every P is idle there is nothing to watch.
void sleep_while_idle() {
  if (sched->idle_p_count != sched->procs) return;
  {
    const std::scoped_lock hold(sched->lock);
    if (sched->idle_p_count != sched->procs || sched->stopping) return;
    sched->sysmon_waiting = true;
  }
  sched->sysmon.sleep();
}

}  // namespace

void run_sysmon() {
  M m;
  bind_thread(&m);
  std::vector<Watch> watches(sched->procs);
  std::int64_t pause = kShortestPause;
  int idle_passes = 0;
  while (!sched->finished) {
    if (idle_passes == 0) pause = kShortestPause;
    if (idle_passes > kPassesBeforeBackingOff) pause = std::min(pause * 2, kLongestPause);
    idle_passes = std::min(idle_passes, kPassesBeforeBackingOff) + 1;
    sched->sysmon.sleep(nanotime() + pause);
    sleep_while_idle();
    sched->sysmon.clear();

    const std::int64_t now = nanotime();
    for (P& p : sched->all_p) {
      if (retake(&p, watches[p.id], now)) idle_passes = 0;
    }
  }
  setg(nullptr);
}

void wake_sysmon() {
  if (!sched->sysmon_waiting) return;
  sched->sysmon_waiting = false;
  sched->sysmon.wake();
}

}  // namespace gmp
