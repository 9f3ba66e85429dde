// Samples by the kernel's timer of CPU time (perf's cpu-clock). No thread stops, and none gets a signal.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "probes/profile/arch.hpp"
#include "probes/profile/observations.hpp"
#include "probes/profile/watch/proc.hpp"

namespace profile {

class TimerSampler {
 public:
  // Not a round number, so that the samples do not keep step with a program's own timers.
  static constexpr double kPeriod = 2.477e-3;

  struct Tick {
    pid_t process;
    bool in_kernel;
    Registers registers;
    std::string_view top;  // of the stack
    std::span<const Address> returns;
  };

  // Samples the process, and the threads and processes that it starts, as fully as the machine permits.
  explicit TimerSampler(pid_t process);

  [[nodiscard]] Timer kind() const { return kind_; }

  // Hands over the ticks since the last call.
  void drain(const std::function<void(const Tick&)>& take);

 private:
  struct Unmap {
    void operator()(void* ring) const;
  };

  bool open(pid_t process, Timer kind);

  Timer kind_ = Timer::none;
  std::vector<Descriptor> events_;
  std::vector<std::unique_ptr<void, Unmap>> rings_;  // one for each CPU
};

}  // namespace profile
