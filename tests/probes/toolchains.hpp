// The Go toolchains that GMPBENCH_TEST_GO lists.
#pragma once

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace probes {

inline std::vector<std::string> toolchains(const char* variable = "GMPBENCH_TEST_GO") {
  const char* text = std::getenv(variable);
  std::istringstream list(text != nullptr ? text : "");
  std::vector<std::string> paths;
  for (std::string path; std::getline(list, path, ':');) paths.push_back(path);
  return paths;
}

// As --go takes them.
inline std::vector<std::string> labelled_toolchains() {
  std::vector<std::string> labelled;
  for (const std::string& path : toolchains())
    labelled.push_back(std::to_string(labelled.size()) + "=" + path);
  return labelled;
}

}  // namespace probes
