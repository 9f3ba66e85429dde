#include "probes/plan/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "probes/instruments/machine/machine.hpp"

namespace probes {

std::string Job::scenario_name() const {
  return named_by_pair ? fmt::format("{}/{}", scenario->name, pair_kind) : std::string(scenario->name);
}

std::string Job::cpu_model() const {
  if (subject->arch() != instruments::native_arch()) return "qemu-user";
  std::set<std::string> models;
  for (const int cpu : cpus) models.insert(instruments::cpu_model(cpu));
  return fmt::format("{}", fmt::join(models, " + "));
}

std::string Job::description() const {
  std::string text = fmt::format("{} on {}", scenario_name(), subject->runtime().name);
  if (sizes.goroutines != scenario->goroutines.usual) {
    text += fmt::format(", {} goroutines", sizes.goroutines);
  }
  if (sizes.procs != scenario->procs.usual) {
    text += fmt::format(", {} Ps", sizes.procs);
  }
  return text;
}

}  // namespace probes
