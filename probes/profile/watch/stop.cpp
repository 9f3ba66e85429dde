#include "probes/profile/watch/stop.hpp"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "probes/profile/arch.hpp"
#include "probes/profile/watch/proc.hpp"

namespace profile {
namespace {

// To sleep and be woken would hold the thread for longer than the rest of a stop does.
constexpr double kSpinSeconds = 60e-6;
constexpr timespec kPatience{0, 20'000'000};

bool traced_by_us(pid_t thread) { return status_of(thread, "TracerPid") == std::to_string(gettid()); }

}  // namespace

Stop::Stop(pid_t process, pid_t thread, bool running, const Reaped& reaped)
    : process_(process), thread_(thread), reaped_(reaped) {
  if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) != 0) {
    refused_ = errno != ESRCH;
    return;
  }
  ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
  await(running ? kSpinSeconds : 0);
}

// Until the thread stops or is gone. One that calls exec takes the number of its process, and the first
// thread then vanishes with no word to its tracer, so this waits for any child, and not for ever.
void Stop::await(double spin_seconds) {
  const double sleep_from = monotonic_seconds() + spin_seconds;
  sigset_t child_changed;
  sigemptyset(&child_changed);
  sigaddset(&child_changed, SIGCHLD);
  for (held_ = 0;;) {
    siginfo_t event{};
    if (waitid(P_ALL, 0, &event, WEXITED | WNOWAIT | WNOHANG | __WALL) != 0) return;
    if (event.si_pid == 0) {
      if (monotonic_seconds() < sleep_from) continue;
      if (sigtimedwait(&child_changed, nullptr, &kPatience) < 0 && !traced_by_us(thread_) &&
          !traced_by_us(process_)) {
        return;
      }
    } else if (event.si_code == CLD_TRAPPED) {
      held_ = event.si_pid;
      const bool is_event = event.si_status >> 8 == PTRACE_EVENT_STOP;
      signal_ = is_event ? 0 : event.si_status;
      group_stop_ = is_event && (event.si_status & 0xff) != SIGTRAP;
      return;
    } else {
      waitid(P_PID, event.si_pid, &event, WEXITED | __WALL);
      reaped_(event);
      if (event.si_pid == thread_) return;
    }
  }
}

Stop::~Stop() {
  while (held_ != 0) {
    if (!group_stop_) restart_broken_call(held_, signal_);
    if (ptrace(PTRACE_DETACH, held_, nullptr, signal_) == 0) return;
    // It was killed while held, and its process cannot end or exec until its tracer has reaped it.
    await(0);
  }
}

}  // namespace profile
