#include "probes/profile/watch/command.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <system_error>

namespace profile {

Signals::Signals() : old_child_action_(std::signal(SIGCHLD, SIG_DFL)) {
  sigemptyset(&awaited_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGTSTP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&awaited_, signal);
  }
  sigset_t blocked = awaited_;
  sigaddset(&blocked, SIGCHLD);
  sigprocmask(SIG_BLOCK, &blocked, &old_mask_);
}

Signals::~Signals() {
  // An interrupt that came with the end of the command must not cost the profile.
  while (sleep(0) != Wake::time) {
  }
  restore();
}

void Signals::restore() const {
  std::signal(SIGCHLD, old_child_action_);
  sigprocmask(SIG_SETMASK, &old_mask_, nullptr);
}

Signals::Wake Signals::sleep(double seconds) const {
  const timespec time{static_cast<time_t>(seconds), static_cast<long>(1e9 * (seconds - std::floor(seconds)))};
  siginfo_t event{};
  const int signal = sigtimedwait(&awaited_, &event, &time);
  if (signal == SIGTSTP) raise(SIGSTOP);
  if (signal < 0 || signal == SIGTSTP) return Wake::time;
  return signal == SIGINT && event.si_code == SI_KERNEL ? Wake::keyboard : Wake::other_interrupt;
}

Command::Command(const std::string& program, const std::vector<std::string>& arguments,
                 const Signals& signals)
    : program_(program) {
  std::vector<std::string> words = arguments;
  std::vector<char*> argv(words.size() + 1);
  std::transform(words.begin(), words.end(), argv.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) id_ = fork();
  const int cause = errno;
  gate_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  if (id_ < 0)
    throw std::system_error(cause, std::generic_category(),
                            "cannot start " + program + " (check ulimit -u and -n)");
  if (id_ > 0) return;

  close(ends[0]);
  if (char go = 0; read(far_end.number(), &go, 1) == 1) {
    signals.restore();
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(program.c_str(), argv.data());
    const int error = errno;
    send(far_end.number(), &error, sizeof error, MSG_NOSIGNAL);
  }
  _exit(127);
}

Command::~Command() {
  gate_ = Descriptor();
  waitpid(id_, nullptr, started_ ? WNOHANG : 0);
}

void Command::start() {
  send(gate_.number(), "g", 1, MSG_NOSIGNAL);
  if (int error = 0; read(gate_.number(), &error, sizeof error) > 0) {
    throw std::invalid_argument(fmt::format("cannot run {}: {}", program_, std::strerror(error)));
  }
  started_ = true;
}

bool Command::has_ended() {
  if (siginfo_t event{}; !end_ && waitid(P_PID, id_, &event, WEXITED | WNOHANG | WNOWAIT) == 0)
    note_reaped(event);
  return end_.has_value();
}

void Command::note_reaped(const siginfo_t& event) {
  if (event.si_pid == id_) end_ = event;
}

std::string Command::failure() const {
  if (!end_ || (end_->si_code == CLD_EXITED && end_->si_status == 0)) return {};
  if (end_->si_code == CLD_EXITED) return fmt::format("exited with status {}", end_->si_status);
  return fmt::format("was ended by signal {} ({})", end_->si_status, strsignal(end_->si_status));
}

}  // namespace profile
