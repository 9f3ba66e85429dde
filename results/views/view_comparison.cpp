// A comparison's figures, laid out for people.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/model/comparison.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"
#include "results/views/view_cells.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

constexpr std::size_t most_matches_without_totals = 2;
constexpr std::string_view total = name_of(kTotal);

// A phase or the total, in the metric that it is shown in.
struct Line {
  std::string title;
  std::string_view phase;
  std::string_view metric;
};

Text value_cell(const Pooled& figure) {
  return figure.row != nullptr ? figure_cell(*figure.row, figure.value()) : Text();
}

std::string ratio_text(double ratio) {
  return std::abs(ratio) < 9.9995 ? fmt::format("{:.3f}", ratio) : figure_text(ratio);
}

void append(std::vector<Text>& row, const std::vector<Text>& cells) {
  row.insert(row.end(), cells.begin(), cells.end());
}

std::vector<Measurement> samples_of(const Match& match) {
  std::vector<Measurement> all = match.first.cohort.members;
  for (const Entry& entry : match.others) all.push_back(entry.cohort.members.front());
  return all;
}

bool has_cell(Measurements all, std::string_view phase, std::string_view metric) {
  return std::any_of(all.begin(), all.end(),
                     [&](const Measurement& one) { return !figure_cell(one, phase, metric).text.empty(); });
}

std::vector<Line> phase_lines(const Match& match) {
  const std::vector<Measurement> all = samples_of(match);
  std::vector<Line> lines;
  for (const std::string_view phase : phases_of(all)) {
    const std::string_view metric = judged_metric(match, phase);
    if (phase == total || !has_cell(all, phase, metric)) continue;
    const bool stands_in = metric == metrics::instructions.name && metric != match.metric;
    const char* suffix = stands_in ? " instr." : metric_named(metric).topic == Topic::loop ? "*" : "";
    lines.push_back({phase_title(phase) + suffix, phase, metric});
  }
  return lines;
}

bool has_timed_phases(const Match& match) {
  return metric_named(match.metric).topic == Topic::loop && !phase_lines(match).empty();
}

// The totals that stand beside the judged one.
std::vector<Line> companion_lines(const Match& match) {
  const std::vector<Measurement> all = samples_of(match);
  std::vector<Line> lines;
  for (const Metric& metric : metrics::all) {
    const bool unwanted = metric.name == match.metric || metric.topic == Topic::counter ||
                          (metric == metrics::unfiltered_ns && match.metric != metrics::ns.name);
    if (!unwanted && has_cell(all, total, metric.name))
      lines.push_back({"  " + std::string(metric.name), total, metric.name});
  }
  return lines;
}

Grid sides_as_columns(const Comparison& comparison, const Match& match) {
  Grid grid{
      {{"phase", Column::fixed}, {match.metric, Column::numbers, comparison.sides[match.first.side].name}},
      {}};
  for (const Entry& entry : match.others)
    add_contrast_columns(grid, match.metric, comparison.sides[entry.side].name);
  const auto add_row = [&](const Line& line) {
    std::vector<Text> row{line.title, value_cell(match.first.cohort.pooled(line.phase, line.metric))};
    for (const Entry& entry : match.others) {
      const Contrast contrast(match, entry, line.phase, line.metric);
      append(row, contrast_cells(contrast));
      // The clock speed drifts from run to run by more than one run's interval shows.
      if (contrast.ratio && line.metric == metrics::ns.name && match.metric == metrics::cycles.name &&
          !comparison.metric_chosen) {
        row.back() = {"not judged", Tone::faint};
        row[row.size() - 3].tone = Tone::plain;
      }
    }
    grid.rows.push_back(std::move(row));
  };
  for (const Line& line : phase_lines(match)) add_row(line);
  add_row({std::string(total), total, match.metric});
  emphasise(grid.rows.back());
  for (const Line& line : companion_lines(match)) add_row(line);
  return grid;
}

Grid totals_by_side(const Comparison& comparison, const Match& match) {
  Grid grid{{{"side", Column::words}}, {}};
  add_contrast_columns(grid, match.metric, std::string(total));
  grid.rows.push_back({comparison.sides[match.first.side].name,
                       value_cell(match.first.cohort.pooled(total, match.metric)), "", "",
                       match.against == Against::first ? "base" : ""});
  for (const Entry& entry : match.others) {
    grid.rows.push_back({comparison.sides[entry.side].name});
    append(grid.rows.back(), contrast_cells({match, entry, total, match.metric}));
  }
  return grid;
}

// A row for each side, with an arrow where a figure moved.
Grid figures_by_side(const Comparison& comparison, const Match& match, const std::vector<Line>& lines,
                     const std::string& group) {
  if (lines.empty()) return {};
  Grid grid{{{"side", Column::words}}, {{comparison.sides[match.first.side].name}}};
  for (const Line& line : lines) {
    grid.columns.emplace_back(line.title.substr(line.title.find_first_not_of(' ')), Column::numbers,
                              group + "; ↑ more, ↓ less");
    grid.rows.back().push_back(value_cell(match.first.cohort.pooled(line.phase, line.metric)));
  }
  for (const Entry& entry : match.others) {
    std::vector<Text> row{comparison.sides[entry.side].name};
    for (const Line& line : lines) {
      const Contrast part(match, entry, line.phase, line.metric);
      row.push_back(value_cell(part.other));
      if (part.verdict == "slower" || part.verdict == "more") row.back().text.insert(0, "↑");
      if (part.verdict == "faster" || part.verdict == "fewer") row.back().text.insert(0, "↓");
    }
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

void add_sides_as_rows(Document& document, const Comparison& comparison, const Match& match) {
  document.emplace_back(totals_by_side(comparison, match));
  document.emplace_back(figures_by_side(comparison, match, phase_lines(match), "phases"));
  std::vector<Line> others = companion_lines(match);
  std::erase_if(others, [](const Line& line) { return metric_named(line.metric).topic == Topic::loop; });
  document.emplace_back(figures_by_side(comparison, match, others, "totals"));
}

Grid all_totals(const Comparison& comparison) {
  const auto differs = [&](std::string Row::*column) {
    return distinct(comparison.matches, [column](const Match& match) {
             return match.first.cohort.about().*column;
           }).size() > 1;
  };
  const bool runtimes_differ = differs(&Row::runtime);
  const bool archs_differ = differs(&Row::arch);
  Grid grid{{{"scenario", Column::words}}, {}};
  for (const Side& side : std::span(comparison.sides).subspan(1)) {
    grid.columns.emplace_back("ratio", Column::numbers, side.name);
    grid.columns.emplace_back("±", Column::numbers, side.name);
    grid.columns.emplace_back("verdict", Column::fixed, side.name);
  }
  for (const Match& match : comparison.matches) {
    const Row& about = match.first.cohort.about();
    std::vector<Text> row{fmt::format("{}, {}{}{}", about.scenario, sizes_title(about),
                                      runtimes_differ ? ", " + about.runtime : "",
                                      archs_differ ? ", " + about.arch : "")};
    for (const Entry& entry : match.others) {
      row.resize(1 + 3 * (entry.side - 1));
      const std::vector<Text> cells = contrast_cells({match, entry, total, match.metric});
      row.insert(row.end(), cells.begin() + 1, cells.end());
    }
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

void add_unmatched(Document& document, const Comparison& comparison) {
  Grid grid{{{"measurement", Column::words}, {"only in", Column::words}}, {}};
  for (const Entry& entry : comparison.unmatched) {
    grid.rows.push_back({entry.cohort.title, comparison.sides[entry.side].name});
  }
  for (const Side& side : comparison.bystanders) {
    const auto runtimes =
        distinct(side.measurements, [](const Measurement& one) { return one.about().runtime; });
    for (const std::string& runtime : runtimes) grid.rows.push_back({"the runtime " + runtime, side.name});
  }
  if (grid.rows.empty()) return;
  document.emplace_back(Heading{"Not compared"});
  document.emplace_back(std::move(grid));
}

// What has to be known to read this match's table.
void add_match_notes(Document& document, const Comparison& comparison, const Match& match) {
  constexpr std::size_t most_failures = 4;
  std::size_t failures = 0;
  const auto note_failure = [&](const Entry& entry) {
    const Row* row = entry.cohort.members.front().failure();
    if (row == nullptr || ++failures > most_failures) return;
    document.emplace_back(
        Text(fmt::format("Not measured in {}: {}", comparison.sides[entry.side].name, row->reading.reason()),
             Tone::warning));
  };
  note_failure(match.first);
  for (const Entry& entry : match.others) note_failure(entry);
  add_caveats(document, {&match.first.cohort.members.front(), 1});
}

}  // namespace

std::vector<Text> contrast_cells(const Contrast& contrast) {
  const auto& ratio = contrast.ratio;
  const std::string_view verdict = contrast.verdict;
  std::string margin;
  if (ratio && ratio->low)
    margin = ratio->low == ratio->high ? "exact" : ratio_text((*ratio->high - *ratio->low) / 2);
  const Tone tone = verdict == "slower"      ? Tone::bad
                    : verdict == "faster"    ? Tone::good
                    : verdict == "disturbed" ? Tone::warning
                                             : Tone::plain;
  return {value_cell(contrast.other),
          {ratio ? ratio_text(ratio->value) + "×" : "", tone},
          {margin, Tone::faint},
          {std::string(verdict), tone}};
}

void add_contrast_columns(Grid& grid, const std::string& title, const std::string& group) {
  for (const std::string& name : {title, std::string("ratio"), std::string("±")})
    grid.columns.emplace_back(name, Column::numbers, group);
  grid.columns.emplace_back("verdict", Column::fixed, group);
}

void add_contrasts(Document& document, const Comparison& comparison) {
  const bool as_columns = comparison.sides.size() <= (comparison.against == Against::first ? 3 : 2);
  for (const Match& match : comparison.matches) {
    const Cohort& first = match.first.cohort;
    document.emplace_back(
        Heading{fmt::format("{}, per {}", first.title, per_title(first.members.front().per()))});
    if (as_columns) {
      document.emplace_back(sides_as_columns(comparison, match));
    } else {
      add_sides_as_rows(document, comparison, match);
    }
    add_match_notes(document, comparison, match);
  }
  if (std::any_of(comparison.matches.begin(), comparison.matches.end(), has_timed_phases)) {
    document.emplace_back(
        Text("Each phase is timed alone, so they need not add up to the total. Where a side has no such "
             "time, * marks "
             "the sampled share of the total, and instr. a count of instructions.",
             Tone::faint));
  }
  add_unmatched(document, comparison);
  if (as_columns && comparison.matches.size() > most_matches_without_totals) {
    document.emplace_back(Heading{"All totals"});
    document.emplace_back(all_totals(comparison));
  }
}

}  // namespace results
