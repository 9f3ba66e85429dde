#include "probes/instruments/stepper/tracee.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>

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
  if (info.si_code != CLD_STOPPED && info.si_code != CLD_TRAPPED) {
    throw std::runtime_error("a worker ended while it was being stepped");
  }
  return info;
}

long checked_ptrace(int request, pid_t thread, std::uint64_t address, std::uint64_t data) {
  errno = 0;
  const long result = ptrace(static_cast<__ptrace_request>(request), thread, address, data);
  if (errno != 0) {
    throw std::system_error(errno, std::generic_category(), "ptrace failed on a stepped worker");
  }
  return result;
}

void transfer_registers(int request, pid_t thread, user_regs_struct& registers) {
  iovec buffer{&registers, sizeof registers};
  checked_ptrace(request, thread, NT_PRSTATUS, reinterpret_cast<std::uint64_t>(&buffer));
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

Tracee::~Tracee() { set_watchdog(0); }

user_regs_struct& Tracee::change_registers() {
  changed_ = true;
  return registers_;
}

std::uint64_t Tracee::read(std::uint64_t address) const {
  return checked_ptrace(PTRACE_PEEKDATA, thread_, address, 0);
}

void Tracee::write(std::uint64_t address, std::uint64_t word) const {
  checked_ptrace(PTRACE_POKEDATA, thread_, address, word);
}

std::array<std::uint8_t, 16> Tracee::code_at(std::uint64_t address) const {
  // The second word may lie past the end of the mapping, and is then no part of the instruction.
  const std::array<std::uint64_t, 2> words = {
      read(address), static_cast<std::uint64_t>(ptrace(PTRACE_PEEKDATA, thread_, address + 8, 0))};
  std::array<std::uint8_t, 16> code{};
  std::memcpy(code.data(), words.data(), code.size());
  return code;
}

Tracee::Stop Tracee::step() { return resume(PTRACE_SINGLESTEP, 0); }
Tracee::Stop Tracee::run() { return resume(PTRACE_CONT, 0); }
Tracee::Stop Tracee::deliver_signal() { return resume(PTRACE_SINGLESTEP, signal_); }

Tracee::Stop Tracee::resume(int request, int signal) {
  if (changed_) {
    transfer_registers(PTRACE_SETREGSET, thread_, registers_);
    changed_ = false;
  }
  checked_ptrace(request, thread_, 0, signal);
  return wait();
}

Tracee::Stop Tracee::wait() {
  signal_ = wait_for_stop(thread_).si_status & 0x7f;
  transfer_registers(PTRACE_GETREGSET, thread_, registers_);
  if (signal_ == SIGSEGV || signal_ == SIGBUS || signal_ == SIGILL || signal_ == SIGABRT) {
    throw std::runtime_error(fmt::format("a worker crashed while being stepped ({})", strsignal(signal_)));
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
