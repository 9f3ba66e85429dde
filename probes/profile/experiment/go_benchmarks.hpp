// How many iterations a run of `go test -bench` made, from what it printed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/model/profile.hpp"

namespace profile {

struct Iterations {
  results::Reading count;
  std::vector<std::string> benchmarks;
};

// Nothing if `output` has no result of a benchmark.
std::optional<Iterations> iterations_in(std::string_view output, const results::Profile& profile);

}  // namespace profile
