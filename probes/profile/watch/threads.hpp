// The kernel's accounts of a process's threads. It holds no file open, and between surveys reads only the
// threads that have lately run.
#pragma once

#include <functional>
#include <map>

#include "probes/profile/watch/delay_log.hpp"
#include "probes/profile/watch/proc.hpp"
#include "probes/profile/watch/runtime_reader.hpp"

namespace profile {

struct Accounts {
  double ran = 0;     // seconds
  double waited = 0;  // for a CPU; a wait is added when it ends
  double arrivals = 0;
};

// From the text of a thread's `schedstat`. Absent where the kernel keeps none.
std::optional<Accounts> accounts_in(std::string_view schedstat);

struct Thread {
  pid_t id = 0;
  Address record = 0;  // 0 for a thread that the runtime does not know
  Accounts accounts{};
  double read_at = 0;
  double active_at = 0;
};

class Threads {
 public:
  struct Listener {
    std::function<void(pid_t inner_id, Address record)> found;
    // What an active thread has used since it was last read, or became active.
    std::function<void(const Thread&, const Accounts& used, bool stays_active)> used;
  };

  // `reader` may be null.
  Threads(pid_t process, RuntimeReader* reader, Observations& seen, DelayLog& log, Listener listener);

  void survey(double time);
  void read_active(double time);
  // This thread has been seen with a P.
  void notice(Address record, pid_t inner_id, double time);
  [[nodiscard]] bool is_active(Address record) const;

  [[nodiscard]] const std::vector<Thread*>& active() const { return active_; }

 private:
  // The change since the last reading. Absent if the thread has ended.
  std::optional<Accounts> read(Thread& thread, double time);
  void activate(Thread& thread, double time);

  pid_t process_;
  RuntimeReader* reader_;
  DelayLog& log_;
  Listener listener_;
  bool has_schedstat_;
  bool in_other_namespace_;
  bool surveyed_ = false;
  double last_read_ = 0;
  std::map<pid_t, Thread> threads_;  // by their IDs in the process's own namespace
  std::map<pid_t, pid_t> inner_ids_;
  std::vector<Thread*> active_;
};

}  // namespace profile
