// A comparison laid out for people.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "results/compare/comparison.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"
#include "results/views/view_cells.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

constexpr std::size_t most_sides_as_columns = 3;
constexpr std::size_t most_matches_without_totals = 2;
constexpr std::size_t most_lines = 20;

Text value_cell(const Pooled& figure) {
  if (figure.row == nullptr) return {};
  return figure_cell(*figure.row, figure.value());
}

std::string ratio_text(double ratio) {
  return std::abs(ratio) < 9.9995 ? fmt::format("{:.3f}", ratio) : figure_text(ratio);
}

// The columns of contrast_columns.
std::vector<Text> contrast_cells(const Contrast& contrast) {
  const auto& ratio = contrast.ratio;
  const std::string_view verdict = contrast.verdict;
  std::string interval;
  if (ratio && ratio->low) {
    interval =
        ratio->low == ratio->high ? "exact" : ratio_text(*ratio->low) + " to " + ratio_text(*ratio->high);
  }
  const Tone tone = verdict == "slower"      ? Tone::bad
                    : verdict == "faster"    ? Tone::good
                    : verdict == "disturbed" ? Tone::warning
                                             : Tone::plain;
  return {value_cell(contrast.other),
          {ratio ? ratio_text(ratio->value) + "×" : "", tone},
          {interval, Tone::faint},
          {std::string(verdict), tone}};
}

void add_contrast_columns(Grid& grid, const std::string& title, const std::string& group) {
  for (const std::string& name : {title, std::string("ratio"), std::string("95% interval")})
    grid.columns.emplace_back(name, Column::numbers, group);
  grid.columns.emplace_back("verdict", Column::fixed, group);
}

void append(std::vector<Text>& row, const std::vector<Text>& cells) {
  row.insert(row.end(), cells.begin(), cells.end());
}

std::vector<std::string_view> judged_phases(const Match& match) {
  std::vector<Measurement> all = match.base.members;
  for (const Entry& entry : match.others) all.push_back(entry.cohort.members.front());
  auto phases = phases_of(all);
  std::erase_if(phases, [&](std::string_view phase) {
    return phase != "total" && std::none_of(all.begin(), all.end(), [&](const Measurement& one) {
             return !figure_cell(one, phase, match.metric).text.empty();
           });
  });
  if (std::find(phases.begin(), phases.end(), "total") == phases.end()) phases.emplace_back("total");
  return phases;
}

// The totals that stand beside the judged metric.
std::vector<std::string_view> companions(const Match& match) {
  std::vector<std::string_view> metrics{"ns", "unfiltered_ns", "cycles", "instructions"};
  std::erase_if(metrics, [&](std::string_view metric) {
    return metric == match.metric || (metric == "unfiltered_ns" && match.metric != "ns") ||
           !match.base.pooled("total", metric).measured();
  });
  return metrics;
}

Grid sides_as_columns(const Comparison& comparison, const Match& match) {
  Grid grid{{{"phase", Column::words}, {match.metric, Column::numbers, comparison.sides.front().name}}, {}};
  for (const Entry& entry : match.others)
    add_contrast_columns(grid, match.metric, comparison.sides[entry.side].name);
  const auto add_row = [&](const std::string& title, std::string_view phase, std::string_view metric) {
    std::vector<Text> row{title, value_cell(match.base.pooled(phase, metric))};
    for (const Entry& entry : match.others) {
      append(row, contrast_cells({match, entry.cohort, phase, metric}));
      // The clock speed drifts from run to run by more than one run's interval shows.
      if (metric == "ns" && match.metric == "cycles" && !comparison.metric_chosen) {
        row.back() = {"not judged", Tone::faint};
        row[row.size() - 3].tone = Tone::plain;
      }
    }
    if (title == "total") emphasise(row);
    grid.rows.push_back(std::move(row));
  };
  for (const std::string_view phase : judged_phases(match)) add_row(phase_title(phase), phase, match.metric);
  for (const std::string_view metric : companions(match))
    add_row("total " + std::string(metric), "total", metric);
  return grid;
}

Grid sides_as_rows(const Comparison& comparison, const Match& match) {
  auto phases = judged_phases(match);
  std::erase(phases, "total");
  Grid grid{{{"side", Column::words}}, {}};
  add_contrast_columns(grid, match.metric, "total");
  if (match.metric == "ns") grid.columns.emplace_back("unfiltered_ns", Column::numbers, "total");
  for (const std::string_view phase : phases)
    grid.columns.emplace_back(phase_title(phase), Column::numbers, "↑ more, ↓ less");
  const auto add_row = [&](std::size_t side, const Cohort& cohort) {
    std::vector<Text> row{comparison.sides[side].name};
    append(row, side > 0
                    ? contrast_cells({match, cohort, "total", match.metric})
                    : std::vector<Text>{value_cell(cohort.pooled("total", match.metric)), "", "", "base"});
    if (match.metric == "ns") row.push_back(value_cell(cohort.pooled("total", "unfiltered_ns")));
    for (const std::string_view phase : phases) {
      const Contrast part(match, cohort, phase, match.metric);
      row.push_back(value_cell(part.other));
      if (part.verdict == "slower" || part.verdict == "more") row.back().text.insert(0, "↑");
      if (part.verdict == "faster" || part.verdict == "fewer") row.back().text.insert(0, "↓");
    }
    grid.rows.push_back(std::move(row));
  };
  add_row(0, match.base);
  for (const Entry& entry : match.others) add_row(entry.side, entry.cohort);
  return grid;
}

Grid totals_grid(const Comparison& comparison) {
  const bool runtimes_differ =
      distinct(comparison.matches, [](const Match& match) { return match.base.about().runtime; }).size() > 1;
  const bool archs_differ =
      distinct(comparison.matches, [](const Match& match) { return match.base.about().arch; }).size() > 1;
  Grid grid{{{"scenario", Column::words},
             {"", Column::words},
             {"total", Column::numbers, comparison.sides.front().name}},
            {}};
  for (const Side& side : std::span(comparison.sides).subspan(1))
    add_contrast_columns(grid, "total", side.name);
  for (const Match& match : comparison.matches) {
    const Row& about = match.base.about();
    std::vector<Text> row{
        fmt::format("{}, {}{}{}", about.scenario, sizes_title(about),
                    runtimes_differ ? ", " + about.runtime : "", archs_differ ? ", " + about.arch : ""),
        match.metric, value_cell(match.base.pooled("total", match.metric))};
    for (const Entry& entry : match.others) {
      row.resize(3 + 4 * (entry.side - 1));
      append(row, contrast_cells({match, entry.cohort, "total", match.metric}));
      row[row.size() - 2] = {};  // the interval is above, and would not fit here
    }
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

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
    grid.rows.push_back({side.name, grid.rows.empty() ? "base" : "", std::to_string(runs_of(side).size()),
                         fmt::format("{}", fmt::join(labels, ", ")),
                         fmt::format("{}", fmt::join(machines, "; "))});
  }
  document.emplace_back(std::move(grid));
}

std::string_view explain_metric(const Match& match) {
  if (match.metric == "instructions")
    return "Where there are no times, instructions are compared. Fewer need not be faster.";
  const auto is_foreign = [&](const Entry& entry) { return !same_model(match.base, entry.cohort); };
  return std::any_of(match.others.begin(), match.others.end(), is_foreign)
             ? "The CPU models differ, so time is judged, not cycles or instructions."
             : "";
}

void add_caveats(Document& document, const Comparison& comparison) {
  std::set<std::size_t> single;
  std::set<std::string_view> choices;
  for (const Match& match : comparison.matches) {
    choices.insert(explain_metric(match));
    const auto note = [&](std::size_t side, const Cohort& cohort) {
      if (const Pooled total = cohort.pooled("total", match.metric); total.used.size() == 1 && !total.exact())
        single.insert(side);
    };
    note(0, match.base);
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
  for (const std::string& line : differences_of(comparison)) document.emplace_back(Text(line, Tone::warning));
  for (const Side& side : comparison.sides) {
    if (is_complete(side)) continue;
    document.emplace_back(
        Text(fmt::format("Incomplete: a run of {} stopped early.", side.name), Tone::warning));
  }
}

void add_unmatched(Document& document, const Comparison& comparison) {
  if (comparison.unmatched.empty()) return;
  document.emplace_back(Heading{"Not compared"});
  Grid grid{{{"measurement", Column::words}, {"only in", Column::words}}, {}};
  for (const Entry& entry : comparison.unmatched) {
    grid.rows.push_back({entry.cohort.title, comparison.sides[entry.side].name});
  }
  document.emplace_back(std::move(grid));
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
  add_caveats(document, comparison);
  return document;
}

void add_contrasts(Document& document, const Comparison& comparison) {
  const bool as_columns = comparison.sides.size() <= most_sides_as_columns;
  for (const Match& match : comparison.matches) {
    document.emplace_back(
        Heading{fmt::format("{}, per {}", match.base.title, per_title(match.base.members.front().per()))});
    document.emplace_back(as_columns ? sides_as_columns(comparison, match)
                                     : sides_as_rows(comparison, match));
  }
  add_unmatched(document, comparison);
  if (as_columns && comparison.matches.size() > most_matches_without_totals) {
    document.emplace_back(Heading{"All totals"});
    document.emplace_back(totals_grid(comparison));
  }
}

}  // namespace results
