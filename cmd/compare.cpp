// gmpbench compare: sets stored results against the first, and can gate on them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/files.hpp"
#include "cmd/output.hpp"
#include "results/compare/compare.hpp"
#include "results/model/text.hpp"

namespace cmd {
namespace {

constexpr std::size_t most_findings = 10;

double share_of(const std::string& percentage) {
  std::string_view digits = percentage;
  if (digits.ends_with('%')) digits.remove_suffix(1);
  double percent = -1;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, percent).ptr == end && percent >= 0 && percent <= 1e6)
    return percent / 100;
  throw std::invalid_argument(fmt::format(
      "--fail-above takes a percentage from 0 to 1000000, such as 3% or 2.5, not '{}'", percentage));
}

class Compare {
 public:
  void add_options(CLI::App& command) {
    command.add_option("FILE", paths_, "JSON results of 'gmpbench switch'; the first is the base")
        ->required()
        ->type_name("");
    command
        .add_option("--by", by_, "What makes a side: file (default), or label, which pools each label's runs")
        ->type_name("file|label");
    command
        .add_option("--against", against_,
                    "What each side is set against: the first (default), or the previous one")
        ->type_name("first|previous");
    command
        .add_option("--metric", metric_,
                    "What to judge, such as ns or instructions (default: cycles on one CPU model, else ns)")
        ->type_name("METRIC");
    command
        .add_option("--fail-above", fail_above_,
                    "Exit 3 if a total is slower by more than this, and 4 if that cannot be judged")
        ->type_name("PERCENT");
    output_.add_options(command);
  }

  void run(const CLI::App& command) {
    const std::string by = results::lower_case(by_);
    if (by != "file" && by != "label")
      throw std::invalid_argument("--by takes file or label, not '" + by_ + "'");
    const std::string against = results::lower_case(against_);
    if (against != "first" && against != "previous")
      throw std::invalid_argument("--against takes first or previous, not '" + against_ + "'");
    if (command.count("--metric") > 0 && metric_.empty())
      throw std::invalid_argument("--metric names no metric");
    // An unset variable in a script must not switch the gate off.
    const bool gated = command.count("--fail-above") > 0;
    const double limit = gated ? share_of(fail_above_) : 0;
    output_.prepare(paths_);

    results::Comparison comparison =
        results::compare(by == "label" ? sides_by_label() : sides_by_file(), metric_,
                         against == "first" ? results::Against::first : results::Against::previous);
    if (gated) comparison.gate = results::gate_of(comparison, limit);
    output_.write(comparison);
    if (!gated || comparison.gate->outcome() == results::Gate::pass) return;
    throw Exit(
        comparison.gate->outcome() == results::Gate::regression ? ExitCode::regression : ExitCode::undecided,
        fmt::format("{}", fmt::join(results::gate_lines(*comparison.gate, most_findings), "\n")));
  }

 private:
  std::vector<results::Side> sides_by_file() {
    std::vector<results::Side> sides;
    std::map<std::string, int> uses;
    for (const std::string& path : paths_) {
      const int use = ++uses[path];
      runs_.push_back(read_results({&path, 1}));
      sides.push_back(
          {use == 1 ? path : fmt::format("{} ({})", path, use), results::measurements_of(runs_.back())});
    }
    if (sides.size() > 1) return sides;
    throw std::invalid_argument("compare needs two files, or --by label for the labels within one");
  }

  std::vector<results::Side> sides_by_label() {
    std::vector<results::Side> sides = results::sides_by_label(runs_.emplace_back(read_results(paths_)));
    if (sides.size() > 1) return sides;
    throw std::invalid_argument(fmt::format(
        "--by label needs two labels, and these results have {}; measure with --label, or compare --by file",
        sides.empty() ? "no measurements" : "only '" + sides.front().name + "'"));
  }

  std::vector<std::string> paths_;
  std::string by_ = "file";
  std::string against_ = "first";
  std::string metric_;
  std::string fail_above_;
  OutputOf<const results::Comparison&, results::comparison_formats> output_;
  std::vector<std::vector<results::Run>> runs_;  // the sides refer to these
};

}  // namespace

void add_compare(CLI::App& app) {
  const auto compare = std::make_shared<Compare>();
  CLI::App* command = app.add_subcommand("compare", "Set stored results against the first, and gate on them");
  compare->add_options(*command);
  command->callback([compare, command] { compare->run(*command); });
}

}  // namespace cmd
