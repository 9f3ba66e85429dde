// Adds looks up into Delays. The kernel tells of its own layers only afterwards, so a look is kept for a
// while before it counts.
#pragma once

#include <deque>

#include "probes/profile/observed/delays.hpp"

namespace profile {

// How long the oldest thing in a layer has waited.
struct Age {
  double least = 0;
  double most = 0;
};

struct Look {
  double time = 0;
  double seconds = 0;  // that it stands for
  double ready = 0;    // goroutines
  double busy = 0;     // Ps
  bool all_busy = false;
  ByLayer<Age> ages{};
  ByLayer<bool> held{};
  Stack holder{};
};

class DelayLog {
 public:
  explicit DelayLog(Delays& delays) : delays_(delays) {}

  void add(Look look);

  // The process was throttled for this long, give or take `doubt`, until `end`.
  void add_throttling(double end, double length, double doubt);
  // Between these times its threads waited `all` seconds for a CPU, and the worst of them `worst` in so many
  // waits.
  void add_kernel_waits(double start, double end, double all, double worst, double waits);

  void finish();

 private:
  void hold(Layer layer, double start, double end, double length);
  void commit(const Look& look);
  void add_to_timeline(const Look& look);
  void add_to_spell(const Look& look, bool is_held);
  void end_spell();

  Delays& delays_;
  std::deque<Look> recent_;
  Spell spell_;
};

}  // namespace profile
