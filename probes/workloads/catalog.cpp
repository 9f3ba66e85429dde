#include "probes/workloads/catalog.hpp"

#include <algorithm>
#include <array>

#include "probes/workloads/gmp/scenarios.hpp"
#include "probes/workloads/peers.hpp"

namespace workloads {

std::span<const Runtime> runtimes() {
  static const std::array<Runtime, 5> all{{
      {"gmp", "the built-in model of Go 1.26's runtime", gmp_scenarios, [] { return std::string("go1.26"); }},
      {"go", "real Go, built with your toolchain", go_scenarios, nullptr},
      {"threads", "two kernel threads that hand off by futex", threads_scenarios, threads_version},
      {"ucontext", "the C library's swapcontext", ucontext_scenarios, ucontext_version},
      {"boost", "Boost.Context's fiber", boost_scenarios, boost_version},
  }};
  return all;
}

const Runtime* find_runtime(std::string_view name) {
  const auto found = std::ranges::find(runtimes(), name, &Runtime::name);
  return found == runtimes().end() ? nullptr : &*found;
}

const Scenario* find_scenario(std::string_view runtime, std::string_view name) {
  const Runtime* host = find_runtime(runtime);
  const std::span<const Scenario> scenarios =
      host == nullptr ? std::span<const Scenario>() : host->scenarios();
  const auto found = std::ranges::find(scenarios, name, &Scenario::name);
  return found == scenarios.end() ? nullptr : &*found;
}

}  // namespace workloads
