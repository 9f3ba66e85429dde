// What a measurement's functions cost, for each way in which they were reached.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace results {

// docs/functions.md states these limits, which hold for each measurement.
inline constexpr std::size_t most_calls = 10'000;
inline constexpr std::size_t deepest_call = 64;
inline constexpr std::size_t most_call_figures = 64;  // in each list
inline constexpr std::size_t longest_function_name = 512;

// A node of a phase's call tree. Its figures are those of the function's own code, and an empty list is all
// zeros.
struct FunctionCall {
  std::string phase;  // `total` where a scenario has no phases
  std::string function;
  std::optional<std::size_t> caller = {};  // an earlier entry of the same phase
  std::string file = {};
  bool inlined = false;

  // For each unit of work: one exact figure, or one for each stretch of a path that never repeats.
  std::vector<double> instructions = {};
  std::vector<double> locked_ops = {};
  std::map<std::string, double> locked_at = {};  // by FILE:LINE

  // The timer's samples that fell here, in each group of worker processes.
  std::vector<double> samples = {};

  bool operator==(const FunctionCall&) const = default;
};

using FunctionCalls = std::vector<FunctionCall>;

}  // namespace results
