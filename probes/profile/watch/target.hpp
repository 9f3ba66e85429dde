// One process, for as long as it runs one Go program.
#pragma once

#include "probes/profile/watch/bpf_sampler.hpp"
#include "probes/profile/watch/chore.hpp"
#include "probes/profile/watch/delay_watch.hpp"
#include "probes/profile/watch/memory_sampler.hpp"
#include "probes/profile/watch/programs.hpp"
#include "probes/profile/watch/quota.hpp"
#include "probes/profile/watch/timer_census.hpp"

namespace profile {

// When a look happens.
struct Turn {
  double start;    // of the profile, on the monotonic clock
  double longest;  // time that a look may stand for; any more has gone unseen
  bool is_late;
};

class Target {
 public:
  struct Origin {
    pid_t process;
    unsigned number;    // among the targets
    double cpu_before;  // the process's CPU time that is not to count
    bool from_start;    // the program's earlier switches do count
  };

  // `bpf` may be null.
  Target(Programs& programs, Program& program, Module module, Origin origin, BpfSampler* bpf);
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  ~Target();

  [[nodiscard]] unsigned number() const { return origin_.number; }
  [[nodiscard]] double cpu_seconds() const { return cpu_seconds_; }

  // False once the process has ended or has called exec, and if its memory may not be read.
  [[nodiscard]] bool runs() const;

  void look(const Turn& turn);
  void add(const capture& raw);
  // Takes the last readings, and adds what has been held back.
  void finish(const Turn& turn);

 private:
  // The parts that need the binary's layout.
  struct Inside {
    Inside(Code& code, const Memory& memory, Unwinder& unwinder, Observations& seen, bool samples);

    RuntimeReader reader;
    DelayWatch delays;
    std::optional<TimerCensus> census;
    std::optional<MemorySampler> sampler;
  };

  void look_inside(const Turn& turn, double seconds);
  std::vector<Module> find_plugins(Programs& programs);
  Threads::Listener listener();

  Program& program_;
  Observations& seen_;
  Origin origin_;
  BpfSampler* bpf_;
  capture_key bpf_key_{};
  Descriptor first_memory_;
  ProcessMemory memory_;
  Code code_;
  Unwinder unwinder_;
  std::unique_ptr<Inside> inside_;
  DelayLog log_;
  Quota quota_;
  Threads threads_;
  CountKeeper counts_;
  double clock_lead_;
  double cpu_seconds_;
  double first_look_ = 0, last_look_ = 0;
  double next_plugin_search_ = 0;
  bool has_work_ = true;
  Chore surveys_{0.1, 0.0007}, readings_{0.04, 0.001}, censuses_{0.15, 0.001};
};

}  // namespace profile
