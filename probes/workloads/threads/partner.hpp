// What the scenarios of kernel threads share.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <span>
#include <thread>

#include "probes/instruments/machine/machine.hpp"
#include "probes/workloads/peers.hpp"

namespace workloads {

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

// Runs `body` on a thread on the last of the CPUs, and puts the caller on the first. Throws if either cannot
// get there.
template <typename Body>
std::thread start_partner(std::span<const int> cpus, Body body) {
  if (cpus.empty()) {
    return std::thread(body);
  }
  instruments::pin_to(cpus.first(1));
  std::promise<void> pinned;
  std::future<void> ready = pinned.get_future();
  std::thread partner([body, cpus, pinned = std::move(pinned)]() mutable {
    try {
      instruments::pin_to(cpus.last(1));
      pinned.set_value();
    } catch (const std::exception&) {
      pinned.set_exception(std::current_exception());
      return;
    }
    body();
  });
  try {
    ready.get();
  } catch (const std::exception&) {
    partner.join();
    throw;
  }
  return partner;
}

Scenario threads_pingpong_scenario();
Scenario threads_wakeup_scenario();

}  // namespace workloads
