// The units of work that a run did, and what each of them cost.
#pragma once

#include <optional>
#include <string>

#include "probes/profile/profile.hpp"

namespace profile {

// With neither member, only the results of Go's benchmarks give a count.
struct Work {
  std::optional<double> units;
  std::optional<std::string>
      pattern;  // a regular expression whose first group, or else whole match, is the count
};

// Has the request keep what the count will be read from. Throws std::invalid_argument if there can be none.
void prepare_count(const Work& work, Request& request);

// Adds the rows for each unit. A count that was asked for and not found is the outcome's failure.
void add_unit_rows(const Work& work, const Request& request, Outcome& outcome);

}  // namespace profile
