// Two kernel threads take turns, each asleep on a futex until the other wakes it. A round is two handoffs.
#include <sys/resource.h>

#include "probes/workloads/threads/partner.hpp"

namespace workloads {
namespace {

rusage usage() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return used;
}

class PingPong final : public Workload {
 public:
  explicit PingPong(std::span<const int> cpus)
      : one_cpu_(cpus.size() == 1), partner_(start_partner(cpus, [this] {
          for (theirs_.take(); !ending_; theirs_.take()) {
            ++handoffs_;
            mine_.give();
          }
        })) {}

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

  // On two CPUs an answer can come before the sender has gone to sleep, and is then no switch.
  [[nodiscard]] std::uint64_t units() const override { return one_cpu_ ? handoffs_ : usage().ru_nvcsw; }

 private:
  Turn mine_;
  Turn theirs_;
  std::uint64_t handoffs_ = 0;  // these two belong to the thread whose turn it is
  bool ending_ = false;
  bool one_cpu_;
  std::thread partner_;
};

void host(const Sizes& /*sizes*/, const Environment& environment, const Driver& driver) {
  PingPong workload(environment.cpus);
  const rusage before = usage();
  const std::uint64_t units_before = workload.units();
  driver(workload);
  const std::uint64_t units = workload.units() - units_before;
  const rusage after = usage();
  const std::uint64_t switches = after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw - before.ru_nivcsw;
  if (switches + 2 < units - units / 100) {
    throw std::runtime_error("the kernel counted " + std::to_string(switches) + " switches for " +
                             std::to_string(units) + " handoffs, so a handoff is no switch here");
  }
}

}  // namespace

Scenario threads_pingpong_scenario() {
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
}

}  // namespace workloads
