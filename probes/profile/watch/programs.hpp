// The Go programs that the watched processes run. Each file is read once.
#pragma once

#include <sys/types.h>

#include <list>
#include <map>
#include <set>
#include <tuple>

#include "probes/profile/observed/observations.hpp"
#include "probes/profile/watch/code.hpp"

namespace profile {

// A Go program, and what all the processes that ran it did.
struct Program {
  Program(std::string name, std::shared_ptr<const GoBinary> file);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  std::shared_ptr<const GoBinary> binary;
  Observations seen;
  Places places{seen.places};
  bool had_brief_process = false;
};

class Programs {
 public:
  // With a name, only the program of that name is wanted. Without, all but Go's own tools are.
  explicit Programs(std::string wanted) : wanted_(std::move(wanted)) {}

  // Null if the file cannot be opened, or holds no Go code that can be profiled. `name` is for messages.
  std::shared_ptr<const GoBinary> binary_at(const std::string& file, const std::string& name,
                                            const GoBinary* host = nullptr);

  // The process's files with Go code: its program, or with `libraries` the others. `host` is for plugins.
  std::vector<std::pair<Module, std::string>> modules_of(pid_t process, bool libraries,
                                                         const GoBinary* host = nullptr);

  // Null if it is not wanted.
  Program* program_of(const std::shared_ptr<const GoBinary>& binary, const std::string& path);

  // The one that used the most CPU time first.
  [[nodiscard]] std::vector<Program*> ranked();

  // Why each Go program that was met could not be profiled, and the names of those that were not wanted.
  [[nodiscard]] const std::set<std::string>& refusals() const { return refusals_; }
  [[nodiscard]] const std::set<std::string>& passed_over() const { return passed_over_; }
  // Why the memory of a process could not be read, if there was such a one.
  std::string closed;

 private:
  using Identity = std::tuple<dev_t, ino_t, time_t, long>;

  std::string wanted_;
  std::map<Identity, std::shared_ptr<const GoBinary>> binaries_;
  std::list<Program> programs_;
  std::set<std::string> refusals_;
  std::set<std::string> passed_over_;
};

}  // namespace profile
