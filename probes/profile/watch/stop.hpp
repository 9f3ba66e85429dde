// Holds one thread still for a moment.
//
// The thread is traced only while a Stop exists. At all other times the program's signals, threads and
// execs do not pass through gmpbench at all. A stop is never consumed with wait, so the kernel still
// delivers a signal that it caught if gmpbench dies while holding it.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>

namespace profile {

// Waiting for a thread may reap a child of this process instead. This is told of each.
using Reaped = std::function<void(const siginfo_t&)>;

class Stop {
 public:
  // SIGCHLD must be blocked. A thread that is `running` on another CPU will stop at once.
  Stop(pid_t process, pid_t thread, bool running, const Reaped& reaped);
  Stop(const Stop&) = delete;
  Stop& operator=(const Stop&) = delete;
  ~Stop();

  // False also if the thread has ended, or has called exec.
  [[nodiscard]] bool holds() const { return held_ == thread_; }
  [[nodiscard]] bool refused() const { return refused_; }

 private:
  void await(double spin_seconds);

  pid_t process_;
  pid_t thread_;
  const Reaped& reaped_;
  pid_t held_ = 0;
  int signal_ = 0;
  bool group_stop_ = false;
  bool refused_ = false;
};

}  // namespace profile
