// What the scenarios of the built-in runtime share.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "core/chan.hpp"
#include "core/runtime.hpp"
#include "probes/workloads/gmp/audit.hpp"
#include "probes/workloads/gmp/scenarios.hpp"
#include "probes/workloads/latency_log.hpp"

namespace workloads {

// A scenario's state. It is made before the runtime starts and destroyed after it ends, so its goroutines
// need no way to stop. The goroutine that calls run() is number 0.
class GmpWorkload : public Workload {
 public:
  explicit GmpWorkload(const Sizes& sizes);

  // Runs `driver` on this workload in a fresh runtime, between start() and check().
  void host(const Environment& environment, const Driver& driver);

  void run(std::uint64_t rounds) final {
    const gmp::ForeignCall from_driver;
    rounds_ += rounds;
    repeat(rounds);
  }

  [[nodiscard]] std::uint64_t units() const override { return gmp::counts().switches; }
  Observation observe(std::chrono::nanoseconds duration) final;

 protected:
  virtual void configure(gmp::Config& /*config*/) const {}
  virtual void start() {}
  virtual void repeat(std::uint64_t rounds) = 0;
  // Waits for what the rounds so far have left under way.
  virtual void finish() {}
  // What the audit must find. A scenario without a shape never calls turn().
  [[nodiscard]] virtual std::optional<Shape> shape() const { return std::nullopt; }
  // Calls expect() on what all the rounds should have brought about.
  virtual void check() {}

  // Each goroutine calls this once in its cycle. It is one test, unless there is a working set or a turn log.
  [[gnu::always_inline]] void turn(std::uint64_t number) {
    if (attentive_) [[unlikely]]
      attend(number);
  }

  // Starts goroutines 1 and up, each running body(its number), and waits until all are under way. They wait
  // at a gate until the last exists, or each preemption of their creator would cost a turn of them all.
  template <typename Body>
  void start_others(Body body) {
    for (std::uint64_t number = 1; number < goroutines(); ++number) {
      gmp::go([this, body, number] {
        ++arrivals_;
        gate_.receive();
        ++arrivals_;
        body(number);
      });
    }
    while (arrivals_ < goroutines() - 1) gmp::gosched();
    gate_.close();
    while (arrivals_ < 2 * (goroutines() - 1)) gmp::gosched();
  }

  [[nodiscard]] std::uint64_t goroutines() const { return sizes_.goroutines; }
  [[nodiscard]] std::uint64_t procs() const { return sizes_.procs; }
  [[nodiscard]] std::uint64_t rounds_done() const { return rounds_; }
  LatencyLog& latencies() { return latencies_; }

 private:
  void attend(std::uint64_t number);
  TurnLog& start_turn_log();
  void stop_turn_log();
  void audit(const Shape& shape);

  static inline gmp::Relaxed<bool> attentive_;  // at a fixed address, as Go's is

  Sizes sizes_;
  std::uint64_t rounds_ = 0;
  std::atomic<std::uint64_t> arrivals_{0};
  gmp::Chan<bool> gate_;
  std::vector<std::byte> memory_;
  std::deque<TurnLog> turn_logs_;  // kept, since a goroutine on another P may still be in an old one
  std::atomic<TurnLog*> turn_log_{nullptr};
  LatencyLog latencies_;
};

std::uint64_t gmp_memory(const Sizes& sizes);

// Completes a description with the way to run it.
template <typename State, typename... Settings>
Scenario hosted_by(Scenario scenario, Settings... settings) {
  scenario.host = [=](const Sizes& sizes, const Environment& environment, const Driver& driver) {
    State(sizes, settings...).host(environment, driver);
  };
  scenario.memory = gmp_memory;
  return scenario;
}

// A scenario that has no sizes to choose.
Scenario fixed(std::string_view name, std::string_view summary, std::uint64_t goroutines);

// A scenario for two or more goroutines, with any number of Ps and any working set.
Scenario switching(std::string_view name, std::string_view summary);

}  // namespace workloads
