// What stands above a comparison's figures: the gate's outcome, the sides, and what differs between them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "results/model/comparison.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

constexpr std::size_t most_lines = 20;

void add_sides(Document& document, const Comparison& comparison) {
  Grid grid{{{"side", Column::words},
             {"", Column::words},
             {"runs"},
             {"label", Column::words},
             {"machine", Column::words}},
            {}};
  for (const Side& side : comparison.sides) {
    auto labels = distinct(side.measurements, [](const Measurement& one) {
      return one.about().label == one.about().cpu_model ? "" : one.about().label;
    });
    std::erase_if(labels, [&](const std::string& label) { return label.empty() || label == side.name; });
    const auto machines = distinct(side.measurements, [](const Measurement& one) {
      return fmt::format("{}, {}{}", one.about().arch, one.about().cpu_model,
                         one.emulated() ? ", emulated" : "");
    });
    grid.rows.push_back({side.name, grid.rows.empty() && comparison.against == Against::first ? "base" : "",
                         std::to_string(runs_of(side).size()), fmt::format("{}", fmt::join(labels, ", ")),
                         fmt::format("{}", fmt::join(machines, "; "))});
  }
  document.emplace_back(std::move(grid));
}

std::string_view explain_metric(const Match& match) {
  if (match.metric == metrics::instructions.name)
    return "Where there are no times, instructions are compared. Fewer need not be faster.";
  const auto is_foreign = [&](const Entry& entry) { return !same_model(match.first.cohort, entry.cohort); };
  return std::any_of(match.others.begin(), match.others.end(), is_foreign)
             ? "The CPU models differ, so time is judged, not cycles or instructions."
             : "";
}

void add_cautions(Document& document, const Comparison& comparison) {
  std::set<std::size_t> single;
  std::set<std::string_view> choices;
  for (const Match& match : comparison.matches) {
    choices.insert(explain_metric(match));
    const auto note = [&](std::size_t side, const Cohort& cohort) {
      if (const Pooled total = cohort.pooled(name_of(kTotal), match.metric);
          total.used.size() == 1 && !total.exact())
        single.insert(side);
    };
    note(match.first.side, match.first.cohort);
    for (const Entry& entry : match.others) note(entry.side, entry.cohort);
  }
  for (const std::string_view choice : choices) {
    if (!choice.empty() && !comparison.metric_chosen)
      document.emplace_back(Text(std::string(choice), Tone::faint));
  }
  if (!single.empty()) {
    document.emplace_back(Text(fmt::format("Verdicts rest on a single run of {}, which cannot show how much "
                                           "runs and machines vary. Pool several with --by label.",
                                           single.size() == comparison.sides.size() ? "each side"
                                           : single.size() == 1 ? comparison.sides[*single.begin()].name
                                                                : counted(single.size(), "side")),
                               Tone::faint));
  }
  for (const std::string& line : comparison.differences) document.emplace_back(Text(line, Tone::warning));
  for (const Side& side : comparison.sides) {
    const auto runs = runs_of(side);
    if (std::all_of(runs.begin(), runs.end(), [](const Run* run) { return run->complete; })) continue;
    document.emplace_back(
        Text(fmt::format("Incomplete: a run of {} stopped early.", side.name), Tone::warning));
  }
}

}  // namespace

Document comparison_head(const Comparison& comparison) {
  Document document;
  if (const auto& gate = comparison.gate) {
    const std::vector<std::string> lines = gate_lines(*gate, most_lines);
    constexpr Tone tones[] = {Tone::good, Tone::bad, Tone::warning};
    for (const std::string& line : lines)
      document.emplace_back(Text(line, document.empty() ? tones[gate->outcome()] : Tone::plain));
  }
  add_sides(document, comparison);
  if (comparison.against == Against::previous)
    document.emplace_back(Text("Each side is set against the one before it."));
  add_cautions(document, comparison);
  return document;
}

}  // namespace results
