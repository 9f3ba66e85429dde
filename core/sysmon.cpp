// The monitor: a thread without a P, which ends long time slices, takes Ps from long system calls, and polls
// the network when nobody else has.
#include <algorithm>
#include <mutex>

#include "core/scheduler.hpp"
#include "core/syscall.hpp"

namespace gmp {
namespace {

constexpr std::int64_t kShortestPause = 20'000;
constexpr std::int64_t kLongestPause = 10'000'000;
constexpr int kPassesBeforeBackingOff = 50;
constexpr std::int64_t kLongestWithoutPoll = 10'000'000;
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

// While every P is idle there is nothing to watch until a timer is due or a system call is made, as one is by
// any goroutine that the poller wakes. Returns whether it was a system call.
bool sleep_while_idle() {
  if (sched->idle_p_count != sched->procs) return false;
  std::unique_lock hold(sched->lock);
  const std::int64_t next_timer = earliest_timer();
  if (sched->idle_p_count != sched->procs || sched->stopping || next_timer <= nanotime()) return false;
  sched->sysmon_waiting = true;
  hold.unlock();
  sched->sysmon.sleep(next_timer);
  hold.lock();
  sched->sysmon.clear();
  return !sched->sysmon_waiting.exchange(false);
}

// Ps that always have work never reach the poller.
void poll_if_overdue(std::int64_t now) {
  std::int64_t last = sched->last_poll;
  if (last == kPollingNow || last + kLongestWithoutPoll >= now) return;
  sched->last_poll.compare_exchange_strong(last, now);
  inject_polled(sched->poller.poll(0));
}

}  // namespace

void run_sysmon() {
  const ForeignCall from_thread_start;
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
    if (sleep_while_idle()) idle_passes = 0;

    const std::int64_t now = nanotime();
    poll_if_overdue(now);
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
