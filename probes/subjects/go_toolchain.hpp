// Builds the Go worker with a user's own toolchain.
#pragma once

#include <filesystem>
#include <string>

namespace probes {

// The built program, which lasts as long as this object. Nothing is cached here: Go's own cache knows when a
// runtime has been edited.
class GoProgram {
 public:
  // `toolchain` is a go command or the root of a Go tree; empty means `go` on the PATH. Throws
  // std::invalid_argument if it is neither, or is too old.
  explicit GoProgram(const std::string& toolchain);
  GoProgram(const GoProgram&) = delete;
  GoProgram& operator=(const GoProgram&) = delete;
  ~GoProgram();

  [[nodiscard]] std::filesystem::path path() const { return folder_ / "gmpbench-go"; }
  [[nodiscard]] const std::string& version() const { return version_; }

 private:
  std::filesystem::path folder_;
  std::string version_;
};

}  // namespace probes
