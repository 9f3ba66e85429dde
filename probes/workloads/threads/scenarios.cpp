#include <sys/utsname.h>

#include <array>

#include "probes/workloads/threads/partner.hpp"

namespace workloads {

std::span<const Scenario> threads_scenarios() {
  static const std::array all{threads_pingpong_scenario(), threads_wakeup_scenario()};
  return all;
}

std::string threads_version() {
  utsname system{};
  uname(&system);
  return std::string("linux-") + system.release;
}

}  // namespace workloads
