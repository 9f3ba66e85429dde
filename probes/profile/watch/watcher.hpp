// The loop that finds the Go processes, samples them and reads their counters.
#pragma once

#include <functional>
#include <map>
#include <random>

#include "probes/profile/watch/command.hpp"
#include "probes/profile/watch/programs.hpp"
#include "probes/profile/watch/timer_sampler.hpp"

namespace profile {

class Watcher {
 public:
  // A launched `root` is watched from its start and with all its descendants; any other, alone and from now.
  Watcher(pid_t root, bool launched, Programs& programs, Reaped reaped);

  [[nodiscard]] Timer timer() const { return timer_.kind(); }

  // Returns what ended it: Wake::time for `seconds` or for `has_ended`.
  Signals::Wake watch(const Signals& signals, double seconds, const std::function<bool()>& has_ended);

 private:
  struct Process {
    std::unique_ptr<Target> target;  // null while it runs no Go program
    double cpu_seconds = 0;
    bool gone = false;
  };

  struct Candidate {
    Target* target;
    Thread* thread;
    double rate;  // of looks at it, in a second
  };

  void survey();
  void adopt(pid_t id, Process& process);
  void choose_rates();
  void collect();

  pid_t root_;
  bool launched_;
  bool first_survey_ = true;
  Programs& programs_;
  Reaped reaped_;
  TimerSampler timer_;
  std::map<pid_t, Process> processes_;
  std::vector<Candidate> candidates_;
  std::discrete_distribution<std::size_t> choice_;
  double rate_ = 0;  // of all candidates
  std::mt19937_64 random_{std::random_device()()};
};

}  // namespace profile
