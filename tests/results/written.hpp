// A writer's text, for tests.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "results/writers.hpp"

namespace tests {

inline std::string written(std::string (*write)(results::Runs, results::Style), const results::Run& run) {
  return write({&run, 1}, {});
}

inline std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace tests
