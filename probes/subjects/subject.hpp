// A thing that can be measured: one runtime, of one version, on one architecture.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "probes/instruments/process/process.hpp"
#include "probes/subjects/borders.hpp"
#include "probes/workloads/catalog.hpp"

namespace probes {

// What a worker program has in or around its switch.
enum class Probe { none, stamps, known_answer, counters, border_counters, trace };

// What its jobs have a use for. Each takes time to build.
struct Needs {
  bool link_orders = false;
  bool stamps = false;
  workloads::GoBuild go_build = workloads::GoBuild::usual;  // the same for all of them
};

class Subject {
 public:
  Subject(const workloads::Runtime& runtime, std::string arch, std::string label)
      : runtime_(runtime), arch_(std::move(arch)), label_(std::move(label)) {}
  virtual ~Subject() = default;

  [[nodiscard]] const workloads::Runtime& runtime() const { return runtime_; }
  [[nodiscard]] const std::string& arch() const { return arch_; }
  // Empty for the run's own label.
  [[nodiscard]] const std::string& label() const { return label_; }

  // Why it cannot be measured here at all.
  [[nodiscard]] virtual std::optional<std::string> problem() const { return std::nullopt; }
  [[nodiscard]] virtual const BorderNames& border_names() const = 0;
  // Whether its switch marks the instructions that move gobuf.lr.
  [[nodiscard]] virtual bool marks_lr_moves() const { return false; }

  // Makes or finds its programs, or throws. All that follows needs this first.
  virtual void prepare(Needs needs) = 0;
  [[nodiscard]] virtual std::string version() const = 0;
  // Why this version cannot run a scenario that its runtime has.
  [[nodiscard]] virtual std::optional<std::string> cannot_run(const workloads::Scenario& /*scenario*/) const {
    return std::nullopt;
  }
  // What the user should hear about how that went.
  [[nodiscard]] virtual std::vector<std::string> notes() const { return {}; }
  // Why it has no program with this probe.
  [[nodiscard]] virtual std::optional<std::string> lacks(Probe probe) const = 0;
  // The program in each of its link orders. The first is the linker's usual one.
  [[nodiscard]] virtual std::vector<std::filesystem::path> programs(Probe probe) const = 0;
  // The program with and without the moves of gobuf.lr, in each layout. Only arm64 hardware has any.
  [[nodiscard]] virtual std::vector<std::pair<std::filesystem::path, std::filesystem::path>> lr_programs()
      const {
    return {};
  }
  // Starts one of its programs, with no arguments yet.
  [[nodiscard]] virtual Command command(const std::filesystem::path& program,
                                        const workloads::Sizes& sizes) const = 0;

 private:
  const workloads::Runtime& runtime_;
  std::string arch_;
  std::string label_;
};

// What is measured if nothing is named, and what --go stands for.
constexpr std::string_view kDefaultRuntime = "gmp";
constexpr std::string_view kToolchainRuntime = "go";

// One, or one for each toolchain ([LABEL=]PATH) where the runtime comes from those. Starts no process.
std::vector<std::shared_ptr<Subject>> subjects_of(std::string_view runtime, const std::string& arch,
                                                  const std::vector<std::string>& toolchains);

// Whether this architecture's programs run under qemu-user here.
bool runs_under_qemu(std::string_view arch);

}  // namespace probes
