// Which worker a job runs next, and when it has run enough.
#pragma once

#include <chrono>
#include <functional>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/total.hpp"

namespace probes {

enum class Turn { time, time_long, stamp, stop };

struct Budget {
  policy::Effort effort;
  std::chrono::nanoseconds max_time;

  [[nodiscard]] std::chrono::nanoseconds least_time() const { return std::min(effort.least_time, max_time); }
};

struct Spent {
  std::chrono::nanoseconds time{0};
  std::size_t timed = 0;
  std::size_t long_timed = 0;
  std::size_t stamped = 0;

  void add(Turn turn, std::chrono::nanoseconds took) {
    time += took;
    ++(turn == Turn::time ? timed : turn == Turn::time_long ? long_timed : stamped);
  }
};

// What the workers so far come to.
struct Standing {
  Total total;
  bool enough_stamped = true;
};

// `standing` is dear, and is asked for only once the least time is over.
Turn next_turn(const Budget& budget, const Spent& spent, bool has_stamps,
               const std::function<Standing()>& standing);

// How long the next long worker runs. They grow with the time spent, and so reach ever rarer paths.
std::chrono::nanoseconds long_length(const Budget& budget, const Spent& spent);

}  // namespace probes
