// The scenarios that the Go program in program/ has. They take their sizes from their built-in twins.
#include <algorithm>
#include <array>
#include <vector>

#include "probes/workloads/gmp/scenarios.hpp"
#include "probes/workloads/peers.hpp"

namespace workloads {

std::span<const Scenario> go_scenarios() {
  static const std::vector<Scenario> all = [] {
    constexpr std::array kTwins = {"chan-pingpong", "chan-buffered", "yield",   "spawn",
                                   "select",        "mutex",         "syscall", "stack-growth"};
    std::vector<Scenario> twins;
    for (Scenario scenario : gmp_scenarios()) {
      if (std::ranges::find(kTwins, scenario.name) == kTwins.end()) {
        continue;
      }
      scenario.host = nullptr;
      // These two count their switches in a way that is right only with one P.
      if (scenario.name == "yield" || scenario.name == "chan-buffered") {
        scenario.procs = {1, 1, 1};
      }
      twins.push_back(scenario);
    }
    return twins;
  }();
  return all;
}

}  // namespace workloads
