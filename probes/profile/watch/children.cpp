#include "probes/profile/watch/children.hpp"

#include <sys/wait.h>

namespace profile {
namespace {

constexpr double kShutdownSeconds = 10, kLoadShutdownSeconds = 2, kDeathSeconds = 2;

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

}  // namespace

Children::Children(const OwnSettings& settings) : settings_(settings) {
  for (const pid_t child : children_of(getpid())) strangers_.insert(child);
}

std::vector<pid_t> Children::of_command() const {
  if (!command) return {};
  std::vector<pid_t> children = children_of(getpid());
  std::erase_if(children, [&](pid_t child) {
    return child == command->id() || strangers_.contains(child) || is_of_load(child);
  });
  if (!command->has_ended()) children.insert(children.begin(), command->id());
  return children;
}

void Children::reap(const std::function<void(pid_t)>& before) {
  for (siginfo_t event{}; waitid(P_ALL, 0, &event, WEXITED | WNOHANG | WNOWAIT) == 0 && event.si_pid != 0;
       event = {}) {
    const bool is_commands = strangers_.erase(event.si_pid) == 0 && !is_of_load(event.si_pid);
    before(event.si_pid);
    rusage usage{};
    wait4(event.si_pid, nullptr, 0, &usage);
    if (is_commands) reaped_cpu_seconds_ += seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    if (command) command->note_end(event);
    if (load) load->note_end(event);
  }
}

// A signal that can be caught is sent once, since a second might cut a shutdown short.
std::vector<pid_t> Children::end(const std::function<std::vector<pid_t>()>& find, int signal,
                                 double patience) {
  std::vector<pid_t> left;
  const double deadline = monotonic_seconds() + patience;
  bool is_first = true;
  do {
    reap();
    left = family_of(find());
    std::erase_if(left, [](pid_t process) { return !is_alive(process); });
    if (std::exchange(is_first, false) || signal == SIGKILL) {
      for (const pid_t process : left) kill(process, signal);
    }
  } while (!left.empty() && monotonic_seconds() < deadline &&
           settings_.sleep(0.005) == OwnSettings::Wake::time);
  reap();
  return left;
}

void Children::end_load() {
  if (!load) return;
  const auto find = [this] {
    std::vector<pid_t> children = children_of(getpid());
    std::erase_if(children, [this](pid_t child) { return !is_of_load(child); });
    return children;
  };
  if (!end(find, SIGTERM, kLoadShutdownSeconds).empty()) end(find, SIGKILL, kDeathSeconds);
}

pid_t Children::end_command(bool asks, bool insists) {
  const auto find = [this] { return of_command(); };
  // What a shell has put in the background ignores the terminal's Ctrl-C, and another process group does not
  // get it.
  for (const pid_t process : asks ? std::vector<pid_t>() : family_of(find())) {
    const bool ignores =
        (std::strtoull(status_of(process, "SigIgn").c_str(), nullptr, 16) >> (SIGINT - 1) & 1) != 0;
    if (ignores || getpgid(process) != getpgrp()) kill(process, SIGTERM);
  }
  std::vector<pid_t> left = end(find, asks ? SIGTERM : 0, kShutdownSeconds);
  if (insists && !left.empty()) left = end(find, SIGKILL, kDeathSeconds);
  return left.empty() ? 0 : left.back();
}

}  // namespace profile
