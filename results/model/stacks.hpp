// Call stacks with values, as a flame graph and a pprof file show them.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "results/model/name.hpp"

namespace results {

struct Frame {
  Name function;
  Name file{};                   // empty if not known
  std::uint32_t line = 0;        // 0 if not known
  bool inlined = false;          // into the frame before it
  std::uint32_t start_line = 0;  // of the function; 0 if not known

  bool operator==(const Frame&) const = default;
};

struct Stack {
  std::vector<Frame> frames;   // the outermost first
  std::vector<double> values;  // of the innermost frame's own code, one for each of the profile's columns
  std::vector<std::pair<std::string, std::string>> labels{};  // pprof calls them tags
};

struct StackProfile {
  struct Column {
    std::string name;  // "cpu", "instructions"
    std::string unit;  // pprof knows "count", "bytes" and "nanoseconds"
  };

  std::vector<Column> columns;
  std::size_t default_column = 0;
  std::vector<Stack> stacks;
  std::string program;
  std::vector<std::string> comments;
  std::int64_t duration_ns = 0;
};

}  // namespace results
