#include "probes/instruments/stepper/tracee.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cinttypes>
#include <csignal>
#include <cstring>
#include <fstream>
#include <string>
#include <system_error>

namespace instruments {
namespace {

constexpr int kSecondsWithoutProgress = 10;

// A wait for a child has no time limit, so a signal breaks it off once a second.
void set_watchdog(time_t seconds) {
  struct sigaction action {};
  action.sa_handler = [](int) {};
  sigaction(SIGALRM, &action, nullptr);
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &alarm, nullptr);
  const itimerval every{{seconds, 0}, {seconds, 0}};
  setitimer(ITIMER_REAL, &every, nullptr);
}

// Leaves a child that has ended for its owner to reap.
siginfo_t wait_for_stop(pid_t id) {
  siginfo_t info{};
  for (int seconds = 0; waitid(P_PID, id, &info, WSTOPPED | WEXITED | WNOWAIT | __WALL) != 0; ++seconds) {
    if (errno != EINTR || seconds == kSecondsWithoutProgress) {
      throw CannotStep("the stepped thread waited for another, which stepping keeps stopped");
    }
  }
  if (info.si_code == CLD_EXITED) {
    throw std::runtime_error(
        fmt::format("the worker exited with status {} while it was being stepped", info.si_status));
  }
  if (info.si_code != CLD_STOPPED && info.si_code != CLD_TRAPPED) {
    throw std::runtime_error(fmt::format(
        "the worker was killed by signal {} ({}) while it was being stepped{}", info.si_status,
        strsignal(info.si_status),
        info.si_status == SIGKILL ? "; the kernel does that when memory or a limit on CPU time runs out"
                                  : ""));
  }
  return info;
}

}  // namespace

Tracee::Tracee(pid_t process, pid_t thread) : thread_(thread) {
  set_watchdog(1);
  try {
    wait_for_stop(process);
    if (ptrace(PTRACE_SEIZE, thread, 0, PTRACE_O_EXITKILL) != 0) {
      throw CannotStep(
          fmt::format("ptrace is refused ({}): a seccomp filter, a debugger or kernel.yama.ptrace_scope "
                      "above 1 does that",
                      std::strerror(errno)));
    }
    wait();
    memory_ = open(fmt::format("/proc/{}/mem", process).c_str(), O_RDWR | O_CLOEXEC);
    if (memory_ < 0) {
      throw CannotStep(
          fmt::format("the worker's memory cannot be opened in /proc ({})", std::strerror(errno)));
    }
  } catch (...) {
    set_watchdog(0);
    throw;
  }
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with("[vdso]")) {
      std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64, &vdso_low_, &vdso_high_);
    }
  }
  attached_ns_ = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Tracee::~Tracee() {
  set_watchdog(0);
  close(memory_);
}

user_regs_struct& Tracee::change_registers() {
  changed_ = true;
  return registers_;
}

// A thread that was killed refuses every request, and only waiting for it tells why.
void Tracee::fail(const char* action) const {
  const int error = errno;
  wait_for_stop(thread_);
  throw std::system_error(error, std::generic_category(), fmt::format("cannot {} a stepped worker", action));
}

void Tracee::transfer_registers(int request) {
  iovec buffer{&registers_, sizeof registers_};
  if (ptrace(static_cast<__ptrace_request>(request), thread_, NT_PRSTATUS, &buffer) != 0) {
    fail("reach the registers of");
  }
}

std::uint64_t Tracee::read(std::uint64_t address) const {
  std::uint64_t word = 0;
  read_bytes(address, &word, sizeof word);
  return word;
}

void Tracee::write(std::uint64_t address, std::uint64_t word) const {
  write_bytes(address, &word, sizeof word);
}

std::size_t Tracee::read_bytes(std::uint64_t address, void* bytes, std::size_t size) const {
  const ssize_t done = pread(memory_, bytes, size, static_cast<off_t>(address));
  if (done <= 0) {
    fail("read the memory of");
  }
  return done;
}

void Tracee::write_bytes(std::uint64_t address, const void* bytes, std::size_t size) const {
  if (pwrite(memory_, bytes, size, static_cast<off_t>(address)) != static_cast<ssize_t>(size)) {
    fail("write the memory of");
  }
}

Tracee::Stop Tracee::step() { return resume(PTRACE_SINGLESTEP, 0); }
Tracee::Stop Tracee::run() { return resume(PTRACE_CONT, 0); }
Tracee::Stop Tracee::deliver_signal() { return resume(PTRACE_SINGLESTEP, signal_); }

Tracee::Stop Tracee::resume(int request, int signal) {
  if (changed_) {
    transfer_registers(PTRACE_SETREGSET);
    changed_ = false;
  }
  if (ptrace(static_cast<__ptrace_request>(request), thread_, 0L, long{signal}) != 0) {
    fail("resume");
  }
  return wait();
}

Tracee::Stop Tracee::wait() {
  signal_ = wait_for_stop(thread_).si_status & 0x7f;
  transfer_registers(PTRACE_GETREGSET);
  if (signal_ == SIGSEGV || signal_ == SIGBUS || signal_ == SIGILL || signal_ == SIGABRT) {
    throw std::runtime_error(
        fmt::format("the worker crashed while it was being stepped ({})", strsignal(signal_)));
  }
  return signal_ == SIGTRAP ? Stop::trap : Stop::signal;
}

void Tracee::answer_clock(std::uint64_t clock, std::uint64_t result_address,
                          std::uint64_t instructions) const {
  if (static_cast<std::uint32_t>(clock) != CLOCK_MONOTONIC) {
    throw CannotStep("the workload calls the vDSO for something other than the monotonic clock");
  }
  const std::uint64_t now = attached_ns_ + instructions / 4;
  write(result_address, now / 1'000'000'000);
  write(result_address + 8, now % 1'000'000'000);
}

}  // namespace instruments
