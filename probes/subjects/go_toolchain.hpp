// Builds the Go worker with a user's own toolchain.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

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

  // The program as the linker usually orders it and then, where the toolchain can shuffle its functions, in
  // other orders. Only the first has debug information.
  [[nodiscard]] const std::vector<std::filesystem::path>& link_orders() const { return link_orders_; }
  [[nodiscard]] const std::string& version() const { return version_; }

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> link_orders_;
  std::string version_;
};

}  // namespace probes
