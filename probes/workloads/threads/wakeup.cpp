// A busy thread wakes one that sleeps on a futex on another CPU.
#include "probes/workloads/wakeup.hpp"

#include "probes/workloads/latency_log.hpp"
#include "probes/workloads/threads/partner.hpp"

namespace workloads {
namespace {

std::int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Wakeup final : public Workload {
 public:
  explicit Wakeup(std::span<const int> cpus)
      : receiver_(start_partner(cpus, [this] {
          for (bell_.take(); !ending_; bell_.take()) {
            for (; received_ < sent_; ++received_) {
              latencies_.add(now_ns() - times_[received_ % kWakeupBacklog]);
            }
          }
        })) {}

  ~Wakeup() override {
    ending_ = true;
    bell_.give();
    receiver_.join();
  }

  void run(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds) {
      while (now_ns() < last_send_ + kWakeupIntervalNs) {
      }
      await_backlog_below(kWakeupBacklog);
      times_[sent_ % kWakeupBacklog] = last_send_ = now_ns();
      ++sent_;
      bell_.give();
    }
  }

  [[nodiscard]] std::uint64_t units() const override { return sent_; }

  Observation observe(std::chrono::nanoseconds duration) override {
    const auto run_for = [this](std::chrono::nanoseconds length) {
      run(1 + length.count() / kWakeupIntervalNs);
      await_backlog_below(1);
    };
    latencies_.reserve(2);
    run_for(kWarmUp);
    const std::uint64_t before = sent_;
    latencies_.start();
    run_for(duration);
    return {sent_ - before, std::nullopt, latencies_.stop()};
  }

 private:
  void await_backlog_below(std::uint64_t limit) const {
    while (sent_ - received_ >= limit) {
    }
  }

  Turn bell_;
  LatencyLog latencies_;
  std::vector<std::int64_t> times_ = std::vector<std::int64_t>(kWakeupBacklog);
  std::int64_t last_send_ = 0;
  std::atomic<std::uint64_t> sent_{0};
  std::atomic<std::uint64_t> received_{0};
  std::atomic<bool> ending_{false};
  std::thread receiver_;
};

}  // namespace

Scenario threads_wakeup_scenario() {
  Scenario scenario = describe_wakeup("wakeup", "from a futex wake until the thread runs on another core", 2);
  scenario.host = [](const Sizes&, const Environment& environment, const Driver& driver) {
    Wakeup workload(environment.cpus);
    driver(workload);
  };
  scenario.memory = peer_memory;
  return scenario;
}

}  // namespace workloads
