// Two kernel threads take turns, each asleep on a futex until the other wakes it. A round is two handoffs.
#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <thread>

#include "probes/instruments/machine/machine.hpp"
#include "probes/workloads/peers.hpp"

namespace workloads {
namespace {

// Not std::atomic::wait, which spins and yields before it sleeps.
class Turn {
 public:
  void give() {
    word_.store(1);
    syscall(SYS_futex, &word_, FUTEX_WAKE_PRIVATE, 1);
  }

  void take() {
    while (word_.exchange(0) == 0) {
      syscall(SYS_futex, &word_, FUTEX_WAIT_PRIVATE, 0, nullptr);
    }
  }

 private:
  alignas(64) std::atomic<std::uint32_t> word_{0};
};

std::uint64_t kernel_switches() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

class PingPong final : public Workload {
 public:
  // Returns once the partner is on its CPU, and throws if it cannot get there.
  explicit PingPong(std::span<const int> partner_cpu) {
    std::promise<void> pinned;
    std::future<void> ready = pinned.get_future();
    partner_ = std::thread([this, partner_cpu, pinned = std::move(pinned)]() mutable {
      try {
        if (!partner_cpu.empty()) {
          instruments::pin_to(partner_cpu);
        }
        pinned.set_value();
      } catch (const std::exception&) {
        pinned.set_exception(std::current_exception());
        return;
      }
      for (theirs_.take(); !ending_; theirs_.take()) {
        ++handoffs_;
        mine_.give();
      }
    });
    try {
      ready.get();
    } catch (const std::exception&) {
      partner_.join();
      throw;
    }
  }

  ~PingPong() override {
    ending_ = true;
    theirs_.give();
    partner_.join();
  }

  void run(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds) {
      theirs_.give();
      mine_.take();
      ++handoffs_;
    }
  }

  [[nodiscard]] std::uint64_t units() const override { return handoffs_; }

 private:
  Turn mine_;
  Turn theirs_;
  std::uint64_t handoffs_ = 0;  // these two belong to the thread whose turn it is
  bool ending_ = false;
  std::thread partner_;
};

void host(const Sizes& /*sizes*/, const Environment& environment, const Driver& driver) {
  const std::span cpus(environment.cpus);
  PingPong workload(cpus.empty() ? cpus : cpus.last(1));
  if (!cpus.empty()) {
    instruments::pin_to(cpus.first(1));
  }
  const std::uint64_t before = kernel_switches();
  driver(workload);
  // On one CPU every handoff needs a switch. On two, an answer can come before the sender has gone to sleep.
  const std::uint64_t switches = kernel_switches() - before;
  const double least_share = cpus.size() == 1 ? 0.99 : 0.5;
  if (switches + 2 < least_share * workload.units()) {
    throw std::runtime_error("the kernel counted " + std::to_string(switches) + " switches for " +
                             std::to_string(workload.units()) + " handoffs, so a handoff is no switch here");
  }
}

}  // namespace

std::span<const Scenario> threads_scenarios() {
  static const Scenario scenario = [] {
    Scenario pingpong;
    pingpong.name = "chan-pingpong";
    pingpong.summary = "two threads wake each other in turn";
    pingpong.goroutines = {2, 2, 2};
    pingpong.procs = {1, 1, 2};
    pingpong.no_phases = "the kernel switches threads, with no g0";
    pingpong.timing_dependent = true;
    pingpong.host = host;
    pingpong.memory = peer_memory;
    return pingpong;
  }();
  return {&scenario, 1};
}

std::string threads_version() {
  utsname system{};
  uname(&system);
  return std::string("linux-") + system.release;
}

}  // namespace workloads
