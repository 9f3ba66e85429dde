#include "probes/plan/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <utility>

#include "probes/instruments/machine/machine.hpp"
#include "probes/subjects/subject.hpp"
#include "results/model/text.hpp"

namespace probes {
namespace {

using Names = std::vector<std::string>;
using Meanings = std::vector<std::pair<std::string, Names>>;

Names resolve(std::string_view kind, const Names& names, const Meanings& meanings) {
  Names resolved;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(meanings, results::lower_case(name), &Meanings::value_type::first);
    if (found == meanings.end()) {
      Names choices;
      std::ranges::transform(meanings, std::back_inserter(choices), &Meanings::value_type::first);
      throw std::invalid_argument(fmt::format("unknown {} '{}'; choose from {}", kind,
                                              results::shortened(name, 60), fmt::join(choices, ", ")));
    }
    resolved.insert(resolved.end(), found->second.begin(), found->second.end());
  }
  return distinct(resolved);
}

Names with_durations(Names scenarios, std::span<const std::chrono::nanoseconds> sleeps) {
  if (sleeps.empty()) {
    return scenarios;
  }
  const auto place = std::ranges::find(scenarios, "sleep");
  if (place == scenarios.end()) {
    throw std::invalid_argument("--sleep is for the scenario sleep; add that to --scenario");
  }
  Names forms;
  for (const std::chrono::nanoseconds duration : sleeps) {
    forms.push_back(workloads::name_lasting("sleep", duration));
  }
  scenarios.insert(scenarios.erase(place), forms.begin(), forms.end());
  return distinct(scenarios);
}

}  // namespace

Names chosen_archs(const Names& names) {
  return resolve("architecture", names.empty() ? Names{"native"} : names,
                 {{"native", {std::string(instruments::native_arch())}},
                  {"amd64", {"amd64"}},
                  {"arm64", {"arm64"}},
                  {"x86_64", {"amd64"}},
                  {"aarch64", {"arm64"}}});
}

Names chosen_runtimes(const Names& names, bool has_toolchain) {
  Meanings meanings;
  for (const workloads::Runtime& runtime : workloads::runtimes()) {
    meanings.emplace_back(runtime.name, Names{std::string(runtime.name)});
  }
  Names all = names;
  if (has_toolchain || all.empty()) {
    all.emplace_back(has_toolchain ? kToolchainRuntime : kDefaultRuntime);
  }
  return resolve("runtime", all, meanings);
}

Names chosen_scenarios(const Names& names, const Names& runtimes,
                       std::span<const std::chrono::nanoseconds> sleeps) {
  Meanings meanings;
  Names all;
  Names starvation;
  for (const workloads::Scenario* scenario : workloads::all_scenarios()) {
    const std::string name(scenario->name);
    meanings.emplace_back(name, Names{name});
    if (std::ranges::any_of(runtimes,
                            [&](const auto& runtime) { return workloads::find_scenario(runtime, name); })) {
      all.push_back(name);
    }
    if (name.starts_with("starvation-")) {
      starvation.push_back(name);
    }
  }
  meanings.emplace_back("starvation", starvation);
  meanings.emplace_back("all", all);

  Names usual;
  for (const std::string& runtime : runtimes) {
    usual.emplace_back(workloads::find_scenario(runtime, "chan-pingpong") != nullptr ? "chan-pingpong"
                                                                                     : "bare");
  }
  if (!sleeps.empty()) {
    usual = {"sleep"};
  }
  return with_durations(resolve("scenario", names.empty() ? usual : names, meanings), sleeps);
}

}  // namespace probes
