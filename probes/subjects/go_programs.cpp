#include "probes/subjects/go_programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <list>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/process/interrupt.hpp"
#include "probes/subjects/go_stamps.hpp"
#include "probes/workloads/go/sources.hpp"

namespace probes {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using workloads::GoBuild;

constexpr int kOldestMinorThatShuffles = 23;
constexpr int kOldestMinorThatChecksLinknames = 23;
constexpr std::size_t kMostBuildsAtOnce = 8;

struct Variant {
  std::string_view name;
  int link_orders;
};

Variant variant_for(Probe probe) {
  // An order moves the total by about 0.5%, and twelve of them bring that within what a gate at 1% can bear.
  if (probe == Probe::none) return {"plain", 12};
  // The known answer compares each process with itself.
  return probe == Probe::stamps ? Variant{"stamped", 4} : Variant{"known", 1};
}

std::string text_of(const fs::path& file) {
  std::ostringstream text;
  if (!(text << std::ifstream(file).rdbuf()))
    throw UnknownRuntime(fmt::format("{} cannot be read", file.string()));
  return text.str();
}

void write(const fs::path& file, std::string_view text) {
  if (!(std::ofstream(file) << text << std::flush)) {
    throw std::runtime_error("cannot write the Go worker's source; set TMPDIR to a folder with room");
  }
}

// Most of a build, and all of a link, keeps only one CPU busy.
void run_side_by_side(const std::vector<Command>& commands) {
  const std::size_t most = std::min(instruments::allowed_cpus().size(), kMostBuildsAtOnce);
  std::list<Process> running;
  for (auto next = commands.begin(); next != commands.end() || !running.empty();) {
    if (next != commands.end() && running.size() < most) {
      running.emplace_back(*next++, 600s);
    } else {
      running.front().finish();
      running.pop_front();
    }
  }
}

template <typename Step>
std::optional<std::string> failure_of(const Step& step) {
  try {
    step();
    return std::nullopt;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace

GoPrograms::Folder::Folder() {
  const char* parent = std::getenv("TMPDIR");
  std::string name = fs::absolute(parent != nullptr && *parent != '\0' ? parent : "/tmp") / "gmpbench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a folder for the Go worker; set TMPDIR to one that is writable");
  }
  path = name;
}

GoPrograms::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

GoPrograms::GoPrograms(const std::string& toolchain, std::string arch, Needs needs)
    : arch_(std::move(arch)), needs_(needs), toolchain_(find_go_toolchain(toolchain, folder_.path)) {
  for (const workloads::SourceFile& source : workloads::go_sources()) {
    fs::create_directories((folder_.path / source.name).parent_path());
    write(folder_.path / source.name, source.text);
  }
  if (needs.go_build != GoBuild::usual) {
    const auto failure = failure_of([&] { build({Probe::none}); });
    if (!failure) return;
    build_problem_ = fmt::format("{}: {:.300}",
                                 needs.go_build == GoBuild::cgo
                                     ? "cgo needs a C compiler; install one, or name it with CC"
                                     : "this Go's runtime lacks an inner name that the scenario uses",
                                 *failure);
    // The usual program still names the version.
    needs_ = {};
    link_orders_.clear();
  }
  build({Probe::none});
  if (!needs_.stamps) return;
  const auto failure = failure_of([&] {
    write_overlays();
    build({Probe::stamps, Probe::known_answer});
  });
  if (failure) {
    stamps_problem_ = fmt::format("stamps cannot be put into the runtime in {}: {:.300}",
                                  toolchain_.root.string(), *failure);
  }
}

void GoPrograms::write_overlays() const {
  if (toolchain_.has_overlay) throw UnknownRuntime("its go command has an -overlay of its own");
  const fs::path assembly = toolchain_.root / fmt::format("src/runtime/asm_{}.s", arch_);
  const fs::path scheduler = toolchain_.root / "src/runtime/proc.go";
  const fs::path edited_scheduler = folder_.path / "scheduler.edited";
  write(edited_scheduler, stamped_scheduler(text_of(scheduler)));
  for (const Probe probe : {Probe::stamps, Probe::known_answer}) {
    const std::string stem = folder_.path / variant_for(probe).name;
    write(stem + ".edited", stamped_assembly(text_of(assembly), arch_, probe == Probe::known_answer));
    const nlohmann::json overlay{
        {"Replace",
         {{assembly.string(), stem + ".edited"}, {scheduler.string(), edited_scheduler.string()}}}};
    write(stem + ".json", overlay.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
}

void GoPrograms::build(const std::vector<Probe>& probes) {
  Command go = toolchain_.go;
  go.name += " build";
  go.environment["GOARCH"] = arch_;
  // -trimpath lets Go's cache recognise the program in a new folder.
  go.argv.insert(go.argv.end(), {"build", "-trimpath", "-buildmode=exe"});
  if (needs_.go_build == GoBuild::cgo) go.environment["CGO_ENABLED"] = "1";
  const bool internals = needs_.go_build == GoBuild::runtime_internals;
  if (internals) go.argv.emplace_back("-tags=internals");
  const bool unchecked = internals && toolchain_.minor >= kOldestMinorThatChecksLinknames;

  std::vector<Command> builds;
  std::vector<Command> links;  // of what those have compiled
  for (const Probe probe : probes) {
    const Variant variant = variant_for(probe);
    const std::string stem = folder_.path / variant.name;
    const int orders =
        needs_.link_orders && toolchain_.minor >= kOldestMinorThatShuffles ? variant.link_orders : 1;
    for (int order = 0; order < orders; ++order) {
      std::vector<std::string>& argv = (order == 0 ? builds : links).emplace_back(go).argv;
      if (probe != Probe::none) argv.insert(argv.end(), {"-tags=stamped", "-overlay=" + stem + ".json"});
      const bool needs_debug_information = probe == Probe::none && order == 0;
      argv.push_back(fmt::format("-ldflags={}{}{}", needs_debug_information ? "" : "-w",
                                 unchecked ? " -checklinkname=0" : "",
                                 order == 0 ? "" : fmt::format(" -randlayout={}", order)));
      argv.insert(argv.end(),
                  {"-o", link_orders_[probe].emplace_back(fmt::format("{}-{}", stem, order)), "."});
    }
  }
  run_side_by_side(builds);
  run_side_by_side(links);
}

}  // namespace probes
