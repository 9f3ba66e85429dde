#include "probes/subjects/go.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

#include "probes/go/functions.hpp"
#include "probes/subjects/go_programs.hpp"

namespace probes {
namespace {

namespace fs = std::filesystem;

class Go final : public Subject {
 public:
  Go(const workloads::Runtime& runtime, std::string arch, std::string label, std::string toolchain)
      : Subject(runtime, std::move(arch), std::move(label)), toolchain_(std::move(toolchain)) {}

  [[nodiscard]] std::optional<std::string> problem() const override {
    if (!runs_under_qemu(arch())) return std::nullopt;
    return fmt::format("go cannot be measured on {} under qemu-user", arch());
  }

  // A development version that names no release is taken to be new enough.
  [[nodiscard]] std::optional<std::string> cannot_run(const workloads::Scenario& scenario) const override {
    if (programs_->build_problem()) return programs_->build_problem();
    const std::string name = version();
    if (go::minor_of(name).value_or(scenario.oldest_go) >= scenario.oldest_go) return std::nullopt;
    return fmt::format("{} needs Go 1.{} or later, and this is {}", scenario.name, scenario.oldest_go, name);
  }

  [[nodiscard]] const BorderNames& border_names() const override {
    static const BorderNames names{.leaving = go::names_with(go::Role::leaving),
                                   .preempting = go::names_with(go::Role::preempting),
                                   .resuming = go::names_with(go::Role::resuming),
                                   .helping = go::names_with(go::Role::helping),
                                   .touching = {"main.touch"},
                                   .mark = "main.stepMark",
                                   .starting = go::names_with(go::Role::starting)};
    return names;
  }

  void prepare(Needs needs) override {
    programs_ = std::make_unique<GoPrograms>(toolchain_, arch(), needs);
    const Command worker{"the Go worker (does TMPDIR allow programs?)",
                         {programs(Probe::none).front(), "mode=version"},
                         {},
                         {}};
    version_ = Process(worker, std::chrono::seconds(60)).finish();
    version_.erase(version_.find_last_not_of('\n') + 1);
  }

  [[nodiscard]] std::string version() const override { return version_; }

  [[nodiscard]] std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    for (const auto& note : {programs_->toolchain().note, programs_->stamps_problem()}) {
      if (note) notes.push_back(*note);
    }
    return notes;
  }

  [[nodiscard]] std::optional<std::string> lacks(Probe probe) const override {
    if (probe == Probe::none) return std::nullopt;
    if (probe == Probe::stamps || probe == Probe::known_answer) return programs_->stamps_problem();
    return "only the built-in runtime has this probe at its phase borders";
  }

  [[nodiscard]] std::vector<fs::path> programs(Probe probe) const override {
    return programs_->link_orders(probe);
  }

  [[nodiscard]] Command command(const fs::path& program, const workloads::Sizes& sizes) const override {
    Command command;
    command.argv = {program.string()};
    // Settings meant for other programs would change the figures without a trace in the results.
    command.environment = {{"GODEBUG", {}},
                           {"GOGC", {}},
                           {"GOMEMLIMIT", {}},
                           {"GOTRACEBACK", {}},
                           {"GOMAXPROCS", std::to_string(sizes.procs)}};
    return command;
  }

 private:
  std::string toolchain_;
  std::unique_ptr<GoPrograms> programs_;
  std::string version_;
};

// The label and the path. A path that exists is taken whole, even with an = in it.
std::pair<std::string, std::string> split_toolchain(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  std::error_code ignored;
  const bool labelled = equals != std::string::npos && !std::filesystem::exists(argument, ignored);
  const std::string path = labelled ? argument.substr(equals + 1) : argument;
  if (path.empty()) {
    throw std::invalid_argument(fmt::format("--go: '{}' names no toolchain; write [LABEL=]PATH", argument));
  }
  // A shell does not expand the ~ in base=~/go/bin/go unless it is bash.
  const char* home = std::getenv("HOME");
  return {labelled ? argument.substr(0, equals) : "",
          path.starts_with("~/") && home != nullptr ? home + path.substr(1) : path};
}

}  // namespace

std::vector<std::shared_ptr<Subject>> go_subjects(const workloads::Runtime& runtime, const std::string& arch,
                                                  const std::vector<std::string>& toolchains) {
  std::vector<std::shared_ptr<Subject>> subjects;
  for (const std::string& argument : toolchains) {
    const auto [label, path] = split_toolchain(argument);
    subjects.push_back(std::make_shared<Go>(runtime, arch, label, path));
  }
  if (subjects.empty()) subjects.push_back(std::make_shared<Go>(runtime, arch, "", ""));
  return subjects;
}

}  // namespace probes
