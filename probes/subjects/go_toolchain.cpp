#include "probes/subjects/go_toolchain.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/process/process.hpp"
#include "probes/workloads/go/sources.hpp"

namespace probes {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kOldestMinor = 19;

Command go_command(const std::string& toolchain) {
  std::error_code ignored;
  const std::string name = toolchain.empty()                      ? "go"
                           : fs::is_directory(toolchain, ignored) ? toolchain + "/bin/go"
                                                                  : toolchain;
  const std::optional<fs::path> program = find_program(name);
  if (!program) {
    throw std::invalid_argument(
        toolchain.empty()
            ? "the go runtime needs Go 1.19 or later, and there is no `go` on the PATH; install it, name it "
              "with --go PATH, or leave that runtime out"
            : fmt::format("--go: '{}' is no program; name a go command or the root of a Go tree", name));
  }
  // GOEXPERIMENT, GOAMD64 and the like stay: they choose the runtime that the user wants measured.
  Command command{program->string(),
                  {program->string()},
                  {{"CGO_ENABLED", "0"},
                   {"GO111MODULE", "on"},
                   {"GOARCH", std::string(instruments::native_arch())},
                   {"GOFLAGS", "-buildvcs=false"},
                   {"GOOS", "linux"},
                   {"GOPROXY", "off"},
                   {"GOTOOLCHAIN", "local"},
                   {"GOWORK", "off"}},
                  "/"};
  if (!toolchain.empty()) {
    command.environment["GOROOT"] = std::nullopt;  // it would belong to another toolchain
  }
  return command;
}

std::string output_of(Command command, std::initializer_list<std::string> arguments,
                      std::chrono::seconds patience) {
  command.argv.insert(command.argv.end(), arguments);
  const std::string output = Process(command, patience).finish();
  return output.substr(0, output.find('\n'));
}

void require_recent_go(const Command& go) {
  const std::string banner = output_of(go, {"version"}, 60s);
  if (!banner.starts_with("go version ")) {
    throw std::invalid_argument(fmt::format("{} is not a go command; name one with --go PATH", go.name));
  }
  const std::size_t version = banner.find("go1.");
  if (version != std::string::npos && std::atoi(banner.c_str() + version + 4) < kOldestMinor) {
    throw std::invalid_argument(
        fmt::format("the go runtime needs Go 1.{} or later, and {} is {}", kOldestMinor, go.name, banner));
  }
}

fs::path make_folder() {
  const char* parent = std::getenv("TMPDIR");
  std::string name = fs::absolute(parent != nullptr && *parent != '\0' ? parent : "/tmp") / "gmpbench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a folder for the Go worker; set TMPDIR to one that is writable");
  }
  return name;
}

}  // namespace

GoProgram::GoProgram(const std::string& toolchain) {
  Command go = go_command(toolchain);
  require_recent_go(go);
  folder_ = go.directory = make_folder();
  try {
    for (const workloads::SourceFile& source : workloads::go_sources()) {
      if (!(std::ofstream(folder_ / source.name) << source.text << std::flush)) {
        throw std::runtime_error("cannot write the Go worker's source; set TMPDIR to a folder with room");
      }
    }
    go.environment["GOTMPDIR"] = folder_.string();  // so that an interrupted build leaves nothing behind
    go.environment["PWD"] = folder_.string();
    // -trimpath lets Go's cache recognise the program in a new folder.
    output_of(go, {"build", "-trimpath", "-buildmode=exe", "-o", path(), "."}, 600s);
    version_ =
        output_of({"the Go worker (does TMPDIR allow programs?)", {path()}, {}, {}}, {"mode=version"}, 60s);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
    throw;
  }
}

GoProgram::~GoProgram() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

}  // namespace probes
