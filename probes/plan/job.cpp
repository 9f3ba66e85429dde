#include "probes/plan/job.hpp"

#include <fmt/format.h>

namespace probes {

std::string Job::description() const {
  std::string text = fmt::format("{} on {}", scenario->name, subject->runtime().name);
  if (sizes.goroutines != scenario->goroutines.usual) {
    text += fmt::format(", {} goroutines", sizes.goroutines);
  }
  if (sizes.procs != scenario->procs.usual) {
    text += fmt::format(", {} Ps", sizes.procs);
  }
  return text;
}

}  // namespace probes
