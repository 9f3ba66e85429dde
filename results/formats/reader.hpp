// Reads stored results back.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "results/model/record.hpp"

namespace results {

// docs/results.md states these limits.
inline constexpr std::size_t most_file_bytes = std::size_t{512} << 20;
inline constexpr std::size_t most_nesting = 64;
inline constexpr std::size_t most_text_bytes = 128 << 10;
inline constexpr std::size_t most_phases = 32;
inline constexpr std::size_t most_metrics = 256;
inline constexpr double largest_figure = 1e30;

// One run, or several if `report` joined them. Throws std::invalid_argument with a cause that reads on from
// a file's name: "is empty".
std::vector<Run> read_runs(std::string_view text);

}  // namespace results
