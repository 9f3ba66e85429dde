// Finds the Go toolchain that a user means.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "probes/instruments/process/process.hpp"

namespace probes {

struct GoToolchain {
  Command go;  // runs this toolchain and no other, in the build's folder, without the network
  std::filesystem::path root;
  int minor = 0;             // of its version; a development build with none counts as the newest
  bool has_overlay = false;  // whether `go` is a script that replaces files of the tree
  std::optional<std::string> note;
};

// `name` is a go command or the root of a Go tree. If it is empty, the toolchain is the one that `go version`
// names in the current folder and environment. Throws std::invalid_argument if there is none, or it is too
// old.
GoToolchain find_go_toolchain(const std::string& name, const std::filesystem::path& build_folder);

}  // namespace probes
