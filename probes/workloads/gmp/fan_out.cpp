// In each round the first goroutine sets all the others going, and waits until the last has done its turn.
#include "core/chan.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

class FanOut : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

 protected:
  // Has take_turn() called once for each of the other goroutines.
  virtual void set_going() = 0;

  [[gnu::always_inline]] void take_turn(std::uint64_t number) {
    working_set(number).touch();
    if (--unfinished_ == 0) gmp::chansend1(done_.get(), &number);
  }

  [[nodiscard]] std::uint64_t unfinished() const { return unfinished_; }

 private:
  void repeat(std::uint64_t rounds) final {
    const WorkingSet memory = working_set(0);
    for (; rounds > 0; --rounds) {
      memory.touch();
      unfinished_ = goroutines() - 1;
      set_going();
      gmp::chanrecv2(done_.get(), nullptr);
    }
  }

  std::atomic<std::uint64_t> unfinished_{0};
  gmp::Chan<std::uint64_t> done_;
};

class Spawn : public FanOut {
 public:
  using FanOut::FanOut;

 protected:
  void set_going() override {
    for (std::uint64_t number = 1; number < goroutines(); ++number)
      gmp::go([this, number] { take_turn(number); });
  }

  void check() override {
    expect(gmp::counts().goroutines == 1 + (1 + rounds_done()) * (goroutines() - 1),
           "each round started its goroutines");
    expect(unfinished() == 0, "they all ran");
  }

 private:
  // Has all the goroutines alive at once, so that no later round needs to allocate one.
  void start() override {
    start_others([this](std::uint64_t /*number*/) {
      gate_.receive();
      ++ended_;
    });
    for (std::uint64_t number = 1; number < goroutines(); ++number) gate_.send(number);
    while (ended_ + 1 < goroutines()) gmp::gosched();
  }

  gmp::Chan<std::uint64_t> gate_;
  std::atomic<std::uint64_t> ended_{0};
};

// The creator keeps its P busy, so its goroutines run only if they are stolen. It leaves the last one, which
// sits in runnext, where a thief would sleep before taking it.
class Steal final : public Spawn {
 public:
  using Spawn::Spawn;

 private:
  void set_going() override {
    Spawn::set_going();
    while (unfinished() > 1) {
      gmp::cpu_relax();
      gmp::stack_check();
    }
  }

  void check() override {
    Spawn::check();
    const gmp::Counts counts = gmp::counts();
    expect(counts.steals + counts.overflows + counts.call_preemptions > 0, "work moved to another P");
  }
};

// More goroutines are woken at once than a ring holds, so it spills into the global queue.
class GlobalQueue final : public FanOut {
 public:
  using FanOut::FanOut;

 private:
  void start() override {
    start_others([this](std::uint64_t /*unused*/) {
      for (std::uint64_t number = 0; gmp::chanrecv2(wake_.get(), &number);) take_turn(number);
    });
  }

  void set_going() override {
    for (std::uint64_t number = 1; number < goroutines(); ++number) gmp::chansend1(wake_.get(), &number);
  }

  void check() override { expect(unfinished() == 0, "every goroutine had its turn"); }

  gmp::Chan<std::uint64_t> wake_;
};

}  // namespace

Scenario spawn_scenario() {
  return hosted_by<Spawn>(switching("spawn", "start a goroutine, wait for it, and let it exit"));
}

Scenario steal_scenario() {
  Scenario scenario = switching("steal", "idle Ps steal new goroutines from a busy one");
  scenario.goroutines.least = 3;
  scenario.goroutines.usual = 64;
  scenario.procs.least = scenario.procs.usual = 2;
  scenario.timing_dependent = true;
  return hosted_by<Steal>(scenario);
}

Scenario global_queue_scenario() {
  Scenario scenario = switching("global-queue", "so many goroutines wake at once that the ring overflows");
  scenario.goroutines.least = 260;
  scenario.goroutines.usual = 300;
  return hosted_by<GlobalQueue>(scenario);
}

}  // namespace workloads
