// A child process that cannot outlive its owner, or keep it waiting for ever.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace probes {

struct Command {
  std::string name;  // what error messages call it
  std::vector<std::string> argv;
  std::map<std::string, std::optional<std::string>> environment;  // changes; no value removes a variable
  std::filesystem::path directory;                                // empty for the current one
};

class Process {
 public:
  enum Stream { out, err };

  // `patience` is how long all the waits together may last before the child counts as hung.
  Process(const Command& command, std::chrono::seconds patience);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t id() const { return id_; }

  // The next line, valid until the next call. Nothing at the end of the stream.
  std::optional<std::string_view> read_line(Stream stream);

  // Waits for the end and returns the rest of standard output. Throws unless the child succeeded.
  std::string finish();

 private:
  struct Pipe {
    int descriptor = -1;
    std::string text;
    std::size_t consumed = 0;
  };

  void receive();

  std::string name_;
  std::chrono::seconds patience_;
  std::chrono::nanoseconds waited_{0};
  pid_t id_ = -1;
  std::array<Pipe, 2> pipes_;
};

// The file that a shell would run for this name, as an absolute path.
std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace probes
