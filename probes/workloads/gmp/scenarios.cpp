#include "probes/workloads/gmp/scenarios.hpp"

#include <array>

// Declares the function that a scenario's own file defines, and calls it.
#define FROM(function)          \
  [] {                          \
    extern Scenario function(); \
    return function();          \
  }()

namespace workloads {

std::span<const Scenario> gmp_scenarios() {
  static const std::array all{
      FROM(bare_scenario),
      FROM(chan_pingpong_scenario),
      FROM(chan_buffered_scenario),
      FROM(yield_scenario),
      FROM(spawn_scenario),
      FROM(steal_scenario),
      FROM(global_queue_scenario),
      FROM(select_scenario),
      FROM(mutex_scenario),
      FROM(sleep_scenario),
      FROM(netpoll_scenario),
      FROM(wakeup_scenario),
      FROM(wakeup_ring_scenario),
      FROM(syscall_scenario),
      FROM(syscall_handoff_scenario),
      FROM(stack_growth_scenario),
      FROM(preempt_call_scenario),
      FROM(preempt_signal_scenario),
      FROM(starvation_none_scenario),
      FROM(starvation_call_scenario),
      FROM(starvation_signal_scenario),
  };
  return all;
}

}  // namespace workloads
