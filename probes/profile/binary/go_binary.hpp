// All that the profiler knows of a file with Go code: a program, a shared library or a plugin.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "probes/profile/binary/layout.hpp"

namespace profile {

// What a return address tells to whoever walks a chain of frames.
struct Mark {
  enum Kind : std::uint32_t {
    end = 1,          // of the stack
    end_and_stopped,  // the same, and the goroutine that stopped is at `slot` from this frame
    stopped,          // that goroutine is at `slot` from the frame that is returned to
    woken,            // and so is one that is being made ready
    interrupted,      // and the caller of the function that a signal interrupted
  };

  Kind kind;
  std::uint32_t slot = 0;
};

struct GoBinary {
  // Null if the file has no Go code. Throws BadBinary for one that cannot be profiled.
  // A plugin names no release, and has that of its `host`.
  static std::unique_ptr<const GoBinary> read(int descriptor, const GoBinary* host = nullptr);

  GoBinary(Image file, std::string go_version, int go_minor);
  GoBinary(const GoBinary&) = delete;
  GoBinary& operator=(const GoBinary&) = delete;

  [[nodiscard]] std::string_view code_of(const Function& function) const {
    return image.from(function.entry).substr(0, function.end - function.entry);
  }

  Image image;
  const Architecture& architecture;
  std::string version;  // as in go1.26.3
  int minor;
  FunctionTable functions;
  std::optional<Layout> layout;
  std::map<Address, Mark> marks;
  // Those of go::functions() that every program of its release should have, and this one lacks.
  std::vector<std::string_view> missing_functions;
};

}  // namespace profile
