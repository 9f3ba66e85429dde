#include "probes/workloads/catalog.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <stdexcept>

#include "probes/workloads/gmp/scenarios.hpp"
#include "probes/workloads/peers.hpp"

namespace workloads {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr std::array<std::pair<std::string_view, nanoseconds>, 3> kUnits{
    {{"ms", 1ms}, {"us", 1us}, {"ns", 1ns}}};

// A whole number of the largest unit that allows one.
std::string duration_text(nanoseconds duration) {
  const auto& [name, unit] =
      *std::ranges::find_if(kUnits, [&](const auto& each) { return duration % each.second == 0ns; });
  return std::to_string(duration / unit) + std::string(name);
}

const Scenario* variant_of(const Scenario& usual, std::string_view name, std::string_view duration) {
  std::uint32_t count = 0;
  duration.remove_prefix(std::from_chars(duration.begin(), duration.end(), count).ptr - duration.begin());
  const auto unit = std::ranges::find(kUnits, duration, [](const auto& each) { return each.first; });
  if (usual.lasting == nullptr || unit == kUnits.end()) {
    return nullptr;
  }
  // Jobs point at their scenarios, and scenarios at their names.
  static std::map<std::pair<const Scenario*, std::string>, Scenario> variants;
  auto& [key, variant] =
      *variants.try_emplace({&usual, std::string(name)}, usual.lasting(count * unit->second)).first;
  variant.name = key.second;
  return &variant;
}

}  // namespace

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

std::vector<const Scenario*> all_scenarios() {
  std::vector<const Scenario*> all;
  for (const Runtime& runtime : runtimes()) {
    for (const Scenario& scenario : runtime.scenarios()) {
      if (std::ranges::find(all, scenario.name, &Scenario::name) == all.end()) {
        all.push_back(&scenario);
      }
    }
  }
  return all;
}

std::string name_lasting(std::string_view scenario, nanoseconds duration) {
  return std::string(scenario) + (duration == kUsualSleep ? "" : "/" + duration_text(duration));
}

const Scenario* find_scenario(std::string_view runtime, std::string_view name) {
  const Runtime* host = find_runtime(runtime);
  const std::span<const Scenario> scenarios =
      host == nullptr ? std::span<const Scenario>() : host->scenarios();
  const std::size_t slash = name.find('/');
  const auto found = std::ranges::find(scenarios, name.substr(0, slash), &Scenario::name);
  if (found == scenarios.end()) {
    return nullptr;
  }
  return slash == std::string_view::npos ? &*found : variant_of(*found, name, name.substr(slash + 1));
}

}  // namespace workloads
