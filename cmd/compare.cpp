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
#include "results/compare/profiles.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"
#include "results/profile_writers.hpp"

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
    command
        .add_option("FILE", paths_, "JSON of 'gmpbench switch' or 'gmpbench profile'; the first is the base")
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
                    "What to judge, such as ns or instructions (default: cycles on one CPU model, else ns; "
                    "cpu_ns_per_op for profiles)")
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
    if (command.count("--fail-above") > 0) limit_ = share_of(fail_above_);
    by_label_ = by == "label";
    order_ = against == "first" ? results::Against::first : results::Against::previous;
    read_files();
    files_.front().index() == 0 ? compare_runs() : compare_profiles();
  }

 private:
  void read_files() {
    if (by_label_) {
      files_.push_back(read_stored(paths_));
      return;
    }
    for (const std::string& path : paths_) {
      if (files_.emplace_back(read_stored({&path, 1})).index() != files_.front().index())
        throw std::invalid_argument(mixed_kinds);
    }
    if (files_.size() < 2)
      throw std::invalid_argument("compare needs two files, or --by label for the labels within one");
  }

  void compare_runs() {
    output_.prepare(paths_);
    results::Comparison comparison =
        results::compare(sides<results::Run>([](const auto& runs) { return results::measurements_of(runs); }),
                         metric_, order_);
    if (limit_) comparison.gate = results::gate_of(comparison, *limit_);
    output_.write(comparison);
    exit_by(comparison.gate);
  }

  void compare_profiles() {
    OutputOf<const results::ProfileComparison&, results::profile_comparison_formats> output;
    output.take_choices(output_);
    output.prepare(paths_);
    const auto addresses = [](const auto& profiles) {
      return results::distinct(profiles, [](const results::Profile& one) { return &one; });
    };
    results::ProfileComparison comparison =
        results::compare_profiles(sides<results::Profile>(addresses), metric_, order_);
    if (limit_) comparison.figures.gate = results::gate_of(comparison, *limit_, !metric_.empty());
    output.write(comparison);
    exit_by(comparison.figures.gate);
  }

  static void exit_by(const std::optional<results::Gate>& gate) {
    if (!gate || gate->outcome() == results::Gate::pass) return;
    throw Exit(gate->outcome() == results::Gate::regression ? ExitCode::regression : ExitCode::undecided,
               fmt::format("{}", fmt::join(results::gate_lines(*gate, most_findings), "\n")));
  }

  // `members_of` gives what a side holds of one file's runs or profiles.
  template <typename Kind, typename MembersOf,
            typename Sides = decltype(results::sides_by_label(std::span<const Kind>()))>
  Sides sides(MembersOf members_of) const {
    if (by_label_) {
      Sides sides = results::sides_by_label(std::get<std::vector<Kind>>(files_.front()));
      if (sides.size() > 1) return sides;
      throw std::invalid_argument(
          fmt::format("--by label needs two labels, and these results have {}; measure with --label, or "
                      "compare --by file",
                      sides.empty() ? "no measurements" : "only '" + sides.front().name + "'"));
    }
    Sides sides;
    std::map<std::string, int> uses;
    for (std::size_t file = 0; file < files_.size(); ++file) {
      const std::string& path = paths_[file];
      const int use = ++uses[path];
      sides.push_back({use == 1 ? path : fmt::format("{} ({})", path, use),
                       members_of(std::get<std::vector<Kind>>(files_[file]))});
    }
    return sides;
  }

  std::vector<std::string> paths_;
  std::string by_ = "file";
  std::string against_ = "first";
  std::string metric_;
  std::string fail_above_;
  OutputOf<const results::Comparison&, results::comparison_formats> output_;
  std::optional<double> limit_;
  bool by_label_ = false;
  results::Against order_ = results::Against::first;
  std::vector<Stored> files_;  // the sides refer to these
};

}  // namespace

void add_compare(CLI::App& app) {
  const auto compare = std::make_shared<Compare>();
  CLI::App* command = app.add_subcommand("compare", "Set stored results against the first, and gate on them");
  compare->add_options(*command);
  command->callback([compare, command] { compare->run(*command); });
}

}  // namespace cmd
