#include "probes/subjects/built_in.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "build_facts.hpp"
#include "probes/instruments/machine/machine.hpp"

namespace probes {
namespace {

namespace fs = std::filesystem;

// In the order of Probe.
constexpr std::array kWorkerNames{"plain", "stamped", "known", "count", "count-phases", "trace"};

class BuiltIn final : public Subject {
 public:
  using Subject::Subject;

  [[nodiscard]] std::optional<std::string> problem() const override {
    if (!runtime().scenarios().empty()) return std::nullopt;
    return fmt::format(
        "gmpbench was built without the static library for {} ({}); install it and build again",
        runtime().name, runtime().summary);
  }

  [[nodiscard]] const BorderNames& border_names() const override {
    static const BorderNames names{.leaving = {"gmp_mcall", "gmp_morestack"},
                                   .preempting = {"gmp_async_preempt"},
                                   .resuming = {"gmp_gogo"},
                                   .helping = {},
                                   .touching = {"gmp_touch"},
                                   .mark = "gmpbench_step_mark",
                                   .starting = {"gmp_mstart"}};
    return names;
  }

  [[nodiscard]] bool marks_lr_moves() const override { return is_model(); }

  void prepare(Needs /*needs*/) override { static_cast<void>(command(worker("plain"), {})); }

  [[nodiscard]] std::string version() const override { return runtime().version(); }

  [[nodiscard]] std::optional<std::string> lacks(Probe probe) const override {
    if (is_model() || probe == Probe::none || probe == Probe::counters) return std::nullopt;
    return "this runtime's switch has no borders to put a probe at";
  }

  [[nodiscard]] std::vector<fs::path> programs(Probe probe) const override {
    return {worker(kWorkerNames.at(static_cast<std::size_t>(probe)))};
  }

  [[nodiscard]] std::vector<std::pair<fs::path, fs::path>> lr_programs() const override {
    std::vector<std::pair<fs::path, fs::path>> pairs;
    for (int layout = 1; is_model() && arch() == "arm64" && layout <= kLrLayouts; ++layout) {
      pairs.emplace_back(worker(fmt::format("with-lr-{}", layout)),
                         worker(fmt::format("without-lr-{}", layout)));
    }
    return pairs;
  }

  [[nodiscard]] Command command(const fs::path& program, const workloads::Sizes& /*sizes*/) const override {
    Command command;
    command.argv = {program.string()};
    if (runs_under_qemu(arch())) {
      const std::string emulator = arch() == "arm64" ? "qemu-aarch64" : "qemu-x86_64";
      const auto found = find_program(emulator);
      if (!found) {
        throw std::runtime_error(
            fmt::format("running {} code here needs {} on the PATH; install qemu-user", arch(), emulator));
      }
      command.argv.insert(command.argv.begin(), found->string());
    }
    return command;
  }

 private:
  [[nodiscard]] bool is_model() const { return runtime().name == kDefaultRuntime; }

  [[nodiscard]] fs::path worker(std::string_view name) const {
    const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    const std::string file = fmt::format("libexec/gmpbench/{}/gmpbench-{}", arch(), name);
    for (const fs::path& candidate : {folder / file, folder.parent_path() / file}) {
      if (fs::exists(candidate)) return candidate;
    }
    if (arch() == instruments::native_arch()) {
      throw std::runtime_error(fmt::format("{} is missing from {}; build or install gmpbench again", file,
                                           folder.parent_path().string()));
    }
    throw std::runtime_error(fmt::format(
        "this gmpbench was built without workers for {0}; in a checkout, `scripts/run switch --arch={0}` "
        "sets up the cross build and runs them",
        arch()));
  }
};

}  // namespace

std::shared_ptr<Subject> built_in_subject(const workloads::Runtime& runtime, const std::string& arch) {
  return std::make_shared<BuiltIn>(runtime, arch, "");
}

}  // namespace probes
