#include "probes/workloads/gmp/scenarios.hpp"

#include <array>

#include "probes/workloads/gmp/host.hpp"

namespace workloads {

std::span<const Scenario> gmp_scenarios() {
  static const std::array all{
      bare_scenario(),
      chan_pingpong_scenario(),
      chan_buffered_scenario(),
      yield_scenario(),
      spawn_scenario(),
      steal_scenario(),
      global_queue_scenario(),
      select_scenario(),
      mutex_scenario(),
      sleep_scenario(),
      netpoll_scenario(),
      syscall_scenario(),
      syscall_handoff_scenario(),
      stack_growth_scenario(),
      preempt_call_scenario(),
      preempt_signal_scenario(),
      starvation_none_scenario(),
      starvation_call_scenario(),
      starvation_signal_scenario(),
  };
  return all;
}

}  // namespace workloads
