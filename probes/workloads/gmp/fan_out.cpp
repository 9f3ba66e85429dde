// In each round the first goroutine sets all the others going, and waits until the last has done its turn.
#include "core/chan.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

class FanOut : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

 protected:
  // Has each of the other goroutines count down once.
  virtual void set_going() = 0;

  // Returns how many had yet to finish, this one included.
  [[gnu::always_inline]] std::uint64_t count_down() { return unfinished_--; }
  [[gnu::always_inline]] void report_if_last(std::uint64_t left) {
    if (left == 1) gmp::chansend1(done_.get(), &left);
  }

  [[nodiscard]] std::uint64_t unfinished() const { return unfinished_; }

 private:
  void repeat(std::uint64_t rounds) final {
    for (; rounds > 0; --rounds) {
      turn(0);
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
  // Each takes its number from the count, as in Go, where a go statement with an argument would allocate.
  void set_going() override {
    for (std::uint64_t started = 1; started < goroutines(); ++started) {
      gmp::go([this] {
        const std::uint64_t number = count_down();
        turn(number);
        report_if_last(number);
      });
    }
  }

  [[nodiscard]] std::optional<Shape> shape() const override {
    return Shape{.parks = kChannel, .parks_a_round = 1, .set_going_by_first = true};
  }

  void check() override {
    expect(gmp::counts().goroutines == 1 + (1 + rounds_done()) * (goroutines() - 1),
           "each round started its goroutines");
    expect(unfinished() == 0, "they all ran");
  }

 private:
  // Has all the goroutines alive at once, so that no later round needs to allocate one.
  void start() override {
    start_others([](std::uint64_t /*number*/) {});
  }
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
    start_others([this](std::uint64_t number) {
      while (gmp::chanrecv2(wake_.get(), nullptr)) {
        turn(number);
        report_if_last(count_down());
      }
    });
  }

  void set_going() override {
    for (std::uint64_t number = 1; number < goroutines(); ++number) gmp::chansend1(wake_.get(), &number);
  }

  [[nodiscard]] std::optional<Shape> shape() const override { return Shape{kChannel, goroutines()}; }
  void check() override { expect(gmp::counts().overflows > 0 || procs() > 1, "the ring overflowed"); }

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
