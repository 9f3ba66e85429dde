// What the kernel tells of one thread of another process, without stopping it.
#pragma once

#include <optional>

#include "probes/profile/watch/proc.hpp"

namespace profile {

class Thread {
 public:
  // The three numbers of /proc/PID/schedstat.
  struct Accounts {
    double ran = 0;     // seconds
    double waited = 0;  // for a CPU; a wait is added when it ends
    std::int64_t arrivals = 0;
  };

  struct Look {
    enum State { asleep, waiting, running };

    State state;
    Accounts accounts;
    std::int64_t sleeps = 0;  // since the last look
  };

  Thread(pid_t process, pid_t id);

  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] Accounts accounts() const;
  [[nodiscard]] std::optional<std::int64_t> last_cpu() const;

  // The kernel says "R" both of a thread that runs and of one that waits for a CPU. This tells them apart.
  Look look();

  // Its CPU time, fading with age at each call of survey().
  [[nodiscard]] double recent() const { return recent_; }
  void survey();

 private:
  pid_t id_;
  Descriptor stat_, status_, schedstat_;
  double recent_ = 0;
  std::optional<double> ran_at_survey_;
  std::optional<double> ran_at_look_;
  std::int64_t departures_at_look_ = 0;
  std::int64_t sleeps_at_look_ = 0;
  std::int64_t surplus_off_cpu_ = 0;  // of arrivals on a CPU over departures
};

}  // namespace profile
