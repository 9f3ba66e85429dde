// From a state of the scheduler to a look: what waits in each of the runtime's layers, since when, and behind
// whom. It reads a few goroutines, chosen by chance, however many there are.
#pragma once

#include <random>

#include "probes/profile/watch/delay_log.hpp"
#include "probes/profile/watch/runtime_reader.hpp"
#include "probes/profile/watch/unwind.hpp"

namespace profile {

// The program's own clock before and after the state was read. Ages are measured to the first, and from the
// second, so that a delay of the reader's does not count as the program's.
struct ReadTime {
  double before;
  double after;
};

class DelayWatch {
 public:
  DelayWatch(Code& code, const Memory& memory, Unwinder& unwinder, Observations& seen);

  // The look stands for so many seconds. Its time is left to the caller.
  Look look(const RuntimeState& state, ReadTime now, double seconds);

 private:
  // What earlier looks saw of one P.
  struct History {
    struct Growth {
      std::uint32_t tail;
      double not_before, by;
    };

    std::deque<Growth> growth;  // of its queue, for the goroutines that are still in it
    std::uint32_t ticks = 0;
    double same_slice_since = 0;
    bool new_slices_are_rare = false;
  };

  struct Sighting {
    Address g;
    std::uint8_t stops;
    double first_seen;
    int times;
  };

  void remember(const RuntimeState& state, ReadTime now);
  Age queue_age(const RuntimeState& state, ReadTime now);
  double age_of_waiters(const std::vector<Address>& goroutines, ReadTime now);
  void pick_waiter(const RuntimeState& state, Look& look);
  void pick_waker(const RuntimeState& state, double seconds);
  void look_at_timers(const RuntimeState& state, ReadTime now, Look& look);
  void look_at_poll(const RuntimeState& state, ReadTime now, Look& look);
  void look_at_stop(const RuntimeState& state, ReadTime now, Look& look);
  [[nodiscard]] bool first_timer_is_live(const Processor& p) const;
  [[nodiscard]] Address goroutine_on(const Processor& p) const;
  Holder holder_of(const RuntimeState& state, std::size_t index, Layer layer);
  void blame(const Holder& holder, double seconds, Look& look);
  std::size_t any_of(std::size_t count) {
    return std::uniform_int_distribution<std::size_t>(0, count - 1)(random_);
  }

  Code& code_;
  const Layout& layout_;
  const Memory& memory_;
  Unwinder& unwinder_;
  Observations& seen_;
  std::vector<History> histories_;
  std::vector<Sighting> sightings_;
  std::optional<ReadTime> last_;
  std::uint64_t recorded_ = 0;     // waits, by the runtime
  bool few_switches_ = false;      // since the last look
  double global_queue_empty_ = 0;  // when it last was
  double stop_seen_ = 0, stop_follows_restart_ = 0, world_running_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace profile
