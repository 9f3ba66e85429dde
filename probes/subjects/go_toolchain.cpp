#include "probes/subjects/go_toolchain.hpp"

#include <fmt/format.h>

#include <climits>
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
constexpr int kOldestMinorThatShuffles = 23;
// An order moves the total by about 0.5%, and twelve of them bring that within what a gate at 1% can bear.
constexpr int kLinkOrders = 12;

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

// A development build with no release in its name counts as the newest.
int minor_version_of(const Command& go) {
  const std::string banner = output_of(go, {"version"}, 60s);
  if (!banner.starts_with("go version ")) {
    throw std::invalid_argument(fmt::format("{} is not a go command; name one with --go PATH", go.name));
  }
  const std::size_t version = banner.find("go1.");
  const int minor = version == std::string::npos ? INT_MAX : std::atoi(banner.c_str() + version + 4);
  if (minor < kOldestMinor) {
    throw std::invalid_argument(
        fmt::format("the go runtime needs Go 1.{} or later, and {} is {}", kOldestMinor, go.name, banner));
  }
  return minor;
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
  const int orders = minor_version_of(go) >= kOldestMinorThatShuffles ? kLinkOrders : 1;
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
    for (int order = 0; order < orders; ++order) {
      const fs::path& path = link_orders_.emplace_back(folder_ / fmt::format("gmpbench-go-{}", order));
      const std::string flags = order == 0 ? "-ldflags=" : fmt::format("-ldflags=-w -randlayout={}", order);
      output_of(go, {"build", "-trimpath", "-buildmode=exe", flags, "-o", path, "."}, 600s);
    }
    version_ = output_of({"the Go worker (does TMPDIR allow programs?)", {link_orders_.front()}, {}, {}},
                         {"mode=version"}, 60s);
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
