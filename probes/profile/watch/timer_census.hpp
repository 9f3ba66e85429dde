// Finds whose timers a program has, and how often they fire, from a sample of the Ps' heaps.
#pragma once

#include <random>

#include "probes/profile/watch/runtime_reader.hpp"
#include "probes/profile/watch/unwind.hpp"

namespace profile {

class TimerCensus {
 public:
  // The binary's layout must have timers.
  TimerCensus(Code& code, const Memory& memory, Unwinder& unwinder, Observations& seen);

  // Times are on the program's clock. A census ends a while after it begins, so that sleepers can be seen to
  // wake.
  void begin(const RuntimeState& state, double now);
  void end_if_due(double now);
  [[nodiscard]] bool is_open() const { return began_.has_value(); }

 private:
  struct Entry {
    TimerKind kind;
    TimerUse use;
    Address sleeper = 0;
    std::uint8_t stops = 0;
  };

  void add_heap(const Processor& p, double weight, double now);
  void add_timer(std::string_view timer, double weight, double now);
  [[nodiscard]] Address receiver_on(Address channel) const;

  Code& code_;
  const Layout& layout_;
  const Memory& memory_;
  Unwinder& unwinder_;
  Observations& seen_;
  std::optional<double> began_;
  std::vector<Entry> entries_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace profile
