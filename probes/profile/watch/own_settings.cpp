#include "probes/profile/watch/own_settings.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <initializer_list>

namespace profile {
namespace {

constexpr std::uint64_t kShortestSliceNs = 100'000;

// Since Linux 6.12, a thread with a short time slice runs when it wakes. 0 is the default slice.
void set_time_slice(std::uint64_t ns) {
  if (sched_getscheduler(0) != SCHED_OTHER) return;
  struct {
    std::uint32_t size = 48, policy = SCHED_OTHER;
    std::uint64_t flags = 0;
    std::int32_t nice = getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t slice_ns = 0, deadline = 0, period = 0;
  } attributes;
  attributes.slice_ns = ns;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

OwnSettings::OwnSettings()
    : old_child_action_(std::signal(SIGCHLD, SIG_DFL)), old_slack_(prctl(PR_GET_TIMERSLACK)) {
  sigemptyset(&awaited_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&awaited_, signal);
  }
  sigprocmask(SIG_BLOCK, &awaited_, &old_mask_);
  // A look must come when its timer fires, not with the program's next timer or when that gives up a CPU.
  prctl(PR_SET_TIMERSLACK, 1);
  set_time_slice(kShortestSliceNs);
  // There is an open file for each CPU.
  getrlimit(RLIMIT_NOFILE, &old_files_);
  const rlimit most{old_files_.rlim_max, old_files_.rlim_max};
  setrlimit(RLIMIT_NOFILE, &most);
  // A program that its wrapper leaves behind becomes gmpbench's child, and so can still be found and ended.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

OwnSettings::~OwnSettings() {
  // An interrupt that came with the end of the command must not cost the profile.
  while (sleep(0) != Wake::time) {
  }
  restore();
}

void OwnSettings::keep_clear_of(pid_t process) const {
  const CpuSet free = old_cpus_.without(CpuSet(process));
  (free.count() > 0 ? free : old_cpus_).apply();
}

void OwnSettings::restore() const {
  old_cpus_.apply();
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  setrlimit(RLIMIT_NOFILE, &old_files_);
  set_time_slice(0);
  prctl(PR_SET_TIMERSLACK, old_slack_);
  std::signal(SIGCHLD, old_child_action_);
  sigprocmask(SIG_SETMASK, &old_mask_, nullptr);
}

OwnSettings::Wake OwnSettings::sleep(double seconds) const {
  const timespec time{static_cast<time_t>(seconds), static_cast<long>(1e9 * (seconds - std::floor(seconds)))};
  siginfo_t event{};
  const int signal = sigtimedwait(&awaited_, &event, &time);
  if (signal < 0) return Wake::time;
  return signal == SIGINT && event.si_code == SI_KERNEL ? Wake::keyboard : Wake::other_interrupt;
}

}  // namespace profile
