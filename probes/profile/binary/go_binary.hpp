// All that the profiler knows of a Go program's file.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "probes/profile/binary/layout.hpp"

namespace profile {

// Minor versions. A later release is read only as far as the binary describes itself.
constexpr int kOldestRelease = 19;
constexpr int kNewestRelease = 26;

struct GoBinary {
  // Null if the file is not a Go program. Throws BadBinary for one that cannot be profiled.
  static std::unique_ptr<const GoBinary> read(std::string file);

  GoBinary(Image file, std::string go_version, int minor);
  GoBinary(const GoBinary&) = delete;
  GoBinary& operator=(const GoBinary&) = delete;

  Image image;
  std::string version;  // as in go1.26.3
  int release;
  FunctionTable functions;
  // Absent where the layout was not recognised.
  std::optional<GoroutineLayout> goroutines;
  std::optional<CounterLayout> counters;
};

}  // namespace profile
