// One thread of a stopped child process, under ptrace. The child's other threads stay stopped.
#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <cstdint>
#include <stdexcept>

namespace instruments {

// Stepping is not possible here, though other measurements are.
class CannotStep : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Tracee {
 public:
  enum class Stop {
    trap,
    signal,  // one is about to be delivered; `deliver_signal` does that, and any other resumption drops it
  };

  // Waits for the process to stop itself, and attaches to the thread. The caller ends the process.
  Tracee(pid_t process, pid_t thread);
  Tracee(const Tracee&) = delete;
  Tracee& operator=(const Tracee&) = delete;
  ~Tracee();

  [[nodiscard]] const user_regs_struct& registers() const { return registers_; }
  // Changes take effect when the thread next runs.
  user_regs_struct& change_registers();

  [[nodiscard]] std::uint64_t read(std::uint64_t address) const;
  void write(std::uint64_t address, std::uint64_t word) const;
  // Returns how many bytes there were before the mapping's end.
  std::size_t read_bytes(std::uint64_t address, void* bytes, std::size_t size) const;
  void write_bytes(std::uint64_t address, const void* bytes, std::size_t size) const;

  Stop step();
  Stop run();
  // Stops at the first instruction of the signal's handler.
  Stop deliver_signal();

  [[nodiscard]] bool in_vdso(std::uint64_t pc) const { return pc >= vdso_low_ && pc < vdso_high_; }

  // Does the work of the vDSO's clock_gettime. The real one retries for ever when stepped, and real time
  // would send the program down other paths. This clock moves with the instructions executed.
  void answer_clock(std::uint64_t clock, std::uint64_t result_address, std::uint64_t instructions) const;

 private:
  Stop resume(int request, int signal);
  Stop wait();
  void transfer_registers(int request);
  [[noreturn]] void fail(const char* action) const;

  pid_t thread_;
  int memory_ = -1;  // its file in /proc
  user_regs_struct registers_{};
  bool changed_ = false;
  int signal_ = 0;
  std::uint64_t vdso_low_ = 0;
  std::uint64_t vdso_high_ = 0;
  std::uint64_t attached_ns_ = 0;
};

}  // namespace instruments
