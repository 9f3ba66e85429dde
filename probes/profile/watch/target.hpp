// One process, for as long as it runs one Go program.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "probes/profile/watch/counter_reader.hpp"
#include "probes/profile/watch/stop.hpp"
#include "probes/profile/watch/thread.hpp"
#include "probes/profile/watch/unwind.hpp"

namespace profile {

// A Go program, and what all the processes that ran it did.
struct Program {
  std::string path;
  std::unique_ptr<const GoBinary> binary;
  Observations seen;
};

class Target {
 public:
  // `cpu_before` is the process's CPU time that is not to count. With `from_start` the program's earlier
  // switches do.
  Target(Program& program, pid_t process, Address entry, double cpu_before, bool from_start);

  [[nodiscard]] Program& program() const { return program_; }
  [[nodiscard]] const Unwinder& unwinder() const { return unwinder_; }
  [[nodiscard]] std::map<pid_t, Thread>& threads() { return threads_; }

  // False once the process has ended or has called exec.
  [[nodiscard]] bool runs() const;

  void survey_threads();

  // Brings the CPU time and the counts up to date. Returns the process's CPU time.
  double read_counters();

  // If the thread was on a CPU at the time `woke`, adds a sample that stands for `weight` seconds.
  void sample(Thread& thread, double woke, double weight, const Reaped& reaped);

 private:
  Program& program_;
  pid_t process_;
  Address entry_;
  Descriptor memory_;
  Unwinder unwinder_;
  CounterReader counters_;
  std::map<pid_t, Thread> threads_;
  double cpu_seen_;
  double cpu_counted_;  // when the counters were last read
  bool counting_;
};

}  // namespace profile
