// How long a short goroutine waits behind a hog on one P. The hog computes for 50 ms, unless the short one
// gets to run first and stops it.
#include "core/chan.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

using gmp::Preemption;

constexpr std::int64_t kHogNs = 50'000'000;

// A few microseconds of work with no call in it.
GMP_PREEMPTIBLE void compute() {
  for (int step = 0; step < 20'000; ++step) asm volatile("");
}

template <Preemption kPreemption>
class Starvation final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

  [[nodiscard]] std::uint64_t units() const override { return waits_; }

 private:
  void configure(gmp::Config& config) const override {
    config.sysmon = true;
    config.preemption = kPreemption;
  }

  void hog() {
    hogging_ = true;
    const std::int64_t end = gmp::nanotime() + kHogNs;
    while (hogging_ && gmp::nanotime() < end) {
      compute();
      if (kPreemption == Preemption::cooperative) gmp::stack_check();
    }
    done_.send(true);
  }

  void repeat(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds) {
      gmp::go([this] { hog(); });
      while (!hogging_) gmp::gosched();
      hogging_ = false;
      done_.receive();
      ++waits_;
    }
  }

  // On a loaded machine sysmon can miss a hog altogether, so only the wrong kind of preemption is an error.
  void check() override {
    const gmp::Counts counts = gmp::counts();
    expect(kPreemption == Preemption::signal || counts.signal_preemptions == 0,
           "no signal preempted the hog");
    expect(kPreemption != Preemption::none || counts.call_preemptions == 0, "nothing preempted the hog");
  }

  std::atomic<bool> hogging_{false};
  gmp::Chan<bool> done_;
  std::uint64_t waits_ = 0;
};

template <Preemption kPreemption>
Scenario describe(std::string_view name, std::string_view summary) {
  Scenario scenario = fixed(name, summary, 2);
  scenario.per = "wait";
  scenario.no_phases = "this is the wait for a switch, not the switch";
  scenario.timing_dependent = scenario.waits = true;
  return hosted_by<Starvation<kPreemption>>(scenario);
}

}  // namespace

Scenario starvation_none_scenario() {
  return describe<Preemption::none>("starvation-none", "the wait behind a 50 ms hog that nothing preempts");
}

Scenario starvation_call_scenario() {
  return describe<Preemption::cooperative>("starvation-call",
                                           "the wait behind a hog that is preempted at a call");
}

Scenario starvation_signal_scenario() {
  return describe<Preemption::signal>("starvation-signal",
                                      "the wait behind a hog that is preempted by a signal");
}

}  // namespace workloads
