// Walks a reader through one live switch.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "probes/plan/job.hpp"
#include "probes/trace/observation.hpp"

namespace trace {

// Runs the job's scenario and tells of one of its switches. Empty if it makes none.
std::optional<std::string> trace_job(const probes::Job& job);

// The function that holds an address.
struct Place {
  std::string function;
  std::uint64_t offset = 0;
};
using Locate = std::function<Place(std::uint64_t)>;

std::string tell(const Observation& seen, bool has_link_register, const Locate& locate);

// A symbol as a reader would say it: demangled, without parameters, template arguments or return type.
std::string short_name(const std::string& symbol);

}  // namespace trace
