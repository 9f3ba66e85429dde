// Samples threads by reading the runtime's records of them. It needs no privilege, and does nothing to the
// program.
//
// A look tells what a thread is in, but not whether it has a CPU. The kernel tells how long each thread had
// one. So the looks at one thread share its CPU time: first those that found it awake, each up to the time
// that it stands for, and then those that found it asleep, which get the cost of going to sleep and waking.
#pragma once

#include <random>

#include "probes/profile/watch/threads.hpp"
#include "probes/profile/watch/unwind.hpp"

namespace profile {

// The looks at one thread, with the wall time that each stands for.
struct ThreadLooks {
  std::map<Sample, Tally> awake;
  std::map<Sample, Tally> in_calls;  // system calls and C code that have lasted long enough to lose their P
  std::map<Sample, Tally> asleep;
  double scheduling = 0;  // of the awake time
  double may_sleep = 0;   // of the awake time, in calls that can block
  double late = 0;        // in looks that had to wait for a CPU, and so came when the program gave one up
  std::uint64_t count = 0;
  bool can_schedule = true;
  Accounts used;
};

// Turns them into samples of CPU time, and adds their doubt.
void settle(const ThreadLooks& looks, Observations& seen);

class MemorySampler {
 public:
  MemorySampler(Code& code, const Memory& memory, Unwinder& unwinder, Observations& seen);

  void look(const std::vector<Thread*>& threads, double seconds, bool is_late);
  void account(const Thread& thread, const Accounts& used, bool stays_active);
  void finish();

 private:
  struct Watched {
    Address record = 0;
    Address g0_top = 0;
    bool is_sysmon = false;
    ThreadLooks looks;
    std::string g0_asleep;  // its stack when it was last seen asleep, and what that came to
    Sample sample_asleep;
  };

  // The bytes of a thread's record and of its g0's stack, and of the record and the stack of its goroutine.
  struct Copies {
    std::string_view m, g0, g, stack;
  };

  Watched& watched(const Thread& thread);
  void look_at(const std::vector<Watched*>& threads, double seconds);
  void add(Watched& thread, const Copies& copies, double seconds);
  Sample in_scheduler(std::string_view g0, Address g0_top);
  Sample in_goroutine(const Copies& copies);
  [[nodiscard]] bool has_lost_processor(std::string_view m) const;
  Sample named(std::initializer_list<std::string_view> functions);

  Code& code_;
  const Layout& layout_;
  const Memory& memory_;
  Unwinder& unwinder_;
  Observations& seen_;
  std::map<pid_t, Watched> threads_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace profile
