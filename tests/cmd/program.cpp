#include "tests/cmd/program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace tests {

namespace fs = std::filesystem;

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit " << outcome.code << "\nstdout:\n" << outcome.out << "stderr:\n" << outcome.err;
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string source_path(const std::string& relative) { return GMPBENCH_SOURCE_DIR "/" + relative; }

Program::Program() {
  std::string name = fs::temp_directory_path() / "gmpbench-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
  fs::create_directory(folder());
  fs::create_directory(root_ / "bin");
  write("../bin/gmpbench",
        fmt::format("#!/bin/sh\nexec {} {} \"$@\"\n", GMPBENCH_EMULATOR, shell_word(GMPBENCH_PROGRAM)));
  fs::permissions(root_ / "bin/gmpbench", fs::perms::owner_all);
}

Program::~Program() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

Outcome Program::shell(const std::string& script) const {
  const int status = std::system(
      fmt::format("cd {} && PATH={}:$PATH bash -o pipefail -c {} </dev/null >../stdout 2>../stderr",
                  shell_word(folder()), shell_word(root_ / "bin"), shell_word(script))
          .c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read("../stdout"),
          read("../stderr")};
}

void Program::write(const std::string& name, const std::string& text) const {
  if (!(std::ofstream(folder() / name) << text).flush()) throw std::runtime_error("cannot write " + name);
}

std::string Program::read(const std::string& name) const {
  std::ifstream file(folder() / name);
  if (!file) throw std::runtime_error("cannot read " + name);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::vector<std::string> Program::files() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder())) names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace tests
