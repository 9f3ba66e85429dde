#include "probes/subjects/go_toolchain.hpp"

#include <fmt/format.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "probes/go/releases.hpp"
#include "probes/instruments/process/interrupt.hpp"

namespace probes {
namespace {

namespace fs = std::filesystem;
using Settings = std::map<std::string, std::string>;

constexpr std::chrono::seconds kPatience{600};  // go may first download the toolchain that go.mod asks for

// These choose the runtime that the user wants measured. A shim may set them by folder.
constexpr std::array kKeptSettings{"GOEXPERIMENT", "GOAMD64", "GOARM64"};

Command command_for(const fs::path& program) { return {program.string(), {program.string()}, {}, {}}; }

Command named_command(const std::string& name) {
  std::error_code ignored;
  const std::string file = name.empty() ? "go" : fs::is_directory(name, ignored) ? name + "/bin/go" : name;
  const std::optional<fs::path> program = find_program(file);
  if (!program) {
    throw std::invalid_argument(
        name.empty()
            ? "the go runtime needs Go 1.19 or later, and there is no `go` on the PATH; install it, name it "
              "with --go PATH, or leave that runtime out"
            : fmt::format("--go: '{}' is no program; name a go command or the root of a Go tree", file));
  }
  return command_for(*program);
}

// Keeps the command from handing over to, or building with, another toolchain than its own.
Command alone(Command go) {
  go.environment["GOTOOLCHAIN"] = "local";
  go.environment["GOROOT"] = std::nullopt;
  return go;
}

std::string output_of(Command go, const std::vector<std::string>& arguments) {
  go.argv.insert(go.argv.end(), arguments.begin(), arguments.end());
  go.name += " " + arguments.front();
  return Process(go, kPatience).finish();
}

std::string banner_of(const Command& go) {
  const std::string output = output_of(go, {"version"});
  return output.substr(0, output.find('\n'));
}

Settings settings_of(const Command& go) {
  std::vector<std::string> arguments{"env", "GOROOT", "GOFLAGS"};
  arguments.insert(arguments.end(), kKeptSettings.begin(), kKeptSettings.end());
  std::istringstream lines(output_of(go, arguments));
  Settings settings;
  for (std::size_t index = 1; index < arguments.size(); ++index)
    std::getline(lines, settings[arguments[index]]);
  return settings;
}

int minor_version_in(const std::string& banner, const Command& go) {
  if (!banner.starts_with("go version ")) {
    throw std::invalid_argument(fmt::format("{} is not a go command; name one with --go PATH", go.name));
  }
  const int minor = go::minor_of(banner).value_or(INT_MAX);
  if (minor < go::kOldest) {
    throw std::invalid_argument(
        fmt::format("the go runtime needs Go 1.{} or later, and {} is {}", go::kOldest, go.name, banner));
  }
  return minor;
}

bool is_root_of(const fs::path& root, const std::string& banner) {
  const std::optional<fs::path> program = find_program(root / "bin/go");
  return program && banner_of(alone(command_for(*program))) == banner;
}

Command for_building(Command go, const Settings& settings, const fs::path& folder) {
  go.directory = folder;
  go.environment = {{"CGO_ENABLED", "0"},
                    {"GO111MODULE", "on"},
                    {"GOFLAGS", "-buildvcs=false"},
                    // Go refuses to overlay a file in the module cache, where a downloaded toolchain lies.
                    {"GOMODCACHE", (folder / "modules").string()},
                    {"GOOS", "linux"},
                    {"GOPROXY", "off"},
                    {"GOROOT", settings.at("GOROOT")},
                    {"GOTMPDIR", folder.string()},  // so that an interrupted build leaves nothing behind
                    {"GOTOOLCHAIN", "local"},
                    {"GOWORK", "off"},
                    {"PWD", folder.string()}};
  for (const char* name : kKeptSettings) {
    if (!settings.at(name).empty()) go.environment[name] = settings.at(name);
  }
  return go;
}

// Whether a command runs the same toolchain away from the user's folder. A version manager's shim may even
// fail.
bool stays(const Command& go, const std::string& banner) {
  try {
    return banner_of(go) == banner && settings_of(go).at("GOROOT") == go.environment.at("GOROOT");
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

GoToolchain find_go_toolchain(const std::string& name, const fs::path& build_folder) {
  Command go = name.empty() ? named_command(name) : alone(named_command(name));
  const std::string banner = banner_of(go);
  GoToolchain toolchain;
  toolchain.minor = minor_version_in(banner, go);

  Settings settings = settings_of(go);
  if (const std::string wrong = settings.at("GOROOT"); !is_root_of(wrong, banner)) {
    go.environment["GOROOT"] = std::nullopt;
    settings = settings_of(go);
    const std::string problem = fmt::format("GOROOT is {}, which is not the tree of `{}`", wrong, banner);
    if (!is_root_of(settings.at("GOROOT"), banner)) {
      throw std::invalid_argument(problem + "; name the tree to measure with --go PATH");
    }
    toolchain.note = fmt::format("{}; measuring {}", problem, settings.at("GOROOT"));
  }
  toolchain.root = settings.at("GOROOT");

  // A script around go may change what it builds, so it is passed over only if it must be.
  toolchain.go = for_building(go, settings, build_folder);
  if (!stays(toolchain.go, banner)) {
    toolchain.go = for_building(command_for(toolchain.root / "bin/go"), settings, build_folder);
  }
  toolchain.has_overlay = settings_of(toolchain.go).at("GOFLAGS").find("-overlay") != std::string::npos;
  return toolchain;
}

}  // namespace probes
