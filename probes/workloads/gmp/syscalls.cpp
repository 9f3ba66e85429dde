// System calls: one that returns at once and keeps its P, and one that blocks and loses it.
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "core/chan.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

// A goroutine that overstays its time slice has its P taken in a call, after which sysmon wakes every 20 µs
// for a while. That would add a fifth to the cost, so a batch yields first once so many calls have been made.
constexpr std::uint64_t kCallsASlice = 1024;

class QuickSyscall final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;

  [[nodiscard]] std::uint64_t units() const override { return answered_; }

 private:
  void repeat(std::uint64_t rounds) override {
    if (answered_ >= yield_at_) {
      yield_at_ = answered_ + kCallsASlice;
      gmp::gosched();
    }
    for (; rounds > 0; --rounds) {
      turn(0);
      answered_ += gmp::syscall(SYS_getppid) >= 0 ? 1 : 0;
    }
  }

  [[nodiscard]] std::optional<Shape> shape() const override { return kNeverParks; }
  void check() override { expect(answered_ == rounds_done(), "every call succeeded"); }

  std::uint64_t answered_ = 0;
  std::uint64_t yield_at_ = kCallsASlice;
};

// The first goroutine readies the second and blocks in a read that only the second can end. With one P,
// nothing moves until sysmon hands that P to another thread.
class Handoff final : public GmpWorkload {
 public:
  using GmpWorkload::GmpWorkload;
  Handoff(const Handoff&) = delete;
  Handoff& operator=(const Handoff&) = delete;
  ~Handoff() override { close(event_); }

  [[nodiscard]] std::uint64_t units() const override { return gmp::counts().handoffs; }

 private:
  void configure(gmp::Config& config) const override { config.sysmon = true; }

  void transfer(long call, std::uint64_t& value) const {
    long result = -EINTR;
    while (result == -EINTR)
      result = gmp::syscall(call, event_, reinterpret_cast<long>(&value), sizeof value);
    expect(result == sizeof value, "an eventfd could be used");
  }

  void start() override {
    start_others([this](std::uint64_t number) {
      for (std::uint64_t value = 0; gmp::chanrecv2(requests_.get(), &value);) {
        turn(number);
        transfer(SYS_write, value);
      }
    });
  }

  void repeat(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds) {
      turn(0);
      std::uint64_t value = 1;
      requests_.send(value);
      transfer(SYS_read, value);
      received_ += value;
    }
  }

  [[nodiscard]] std::optional<Shape> shape() const override { return Shape{kChannel, {}}; }
  void check() override { expect(received_ == rounds_done(), "every read was answered once"); }

  int event_ = eventfd(0, EFD_CLOEXEC);
  gmp::Chan<std::uint64_t> requests_;
  std::uint64_t received_ = 0;
};

}  // namespace

Scenario syscall_scenario() {
  Scenario scenario = fixed("syscall", "a system call that returns at once, which switches nothing", 1);
  scenario.per = "call";
  scenario.no_phases = "a quick system call keeps its goroutine, thread and P, so there is no switch";
  return hosted_by<QuickSyscall>(scenario);
}

Scenario syscall_handoff_scenario() {
  Scenario scenario = fixed("syscall-handoff", "a call blocks, and sysmon hands its P to another thread", 2);
  scenario.per = "handoff";
  scenario.timing_dependent = scenario.waits = true;
  return hosted_by<Handoff>(scenario);
}

}  // namespace workloads
