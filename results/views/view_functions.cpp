#include "results/views/view_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/model/function_changes.hpp"
#include "results/model/text.hpp"
#include "results/views/functions.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

// A call with less than this share of both the instructions and the time has no row, unless it locks.
constexpr double least_shown = 0.005;
constexpr std::size_t most_changes = 20;

// One decimal is enough to follow a tree. The CSV has the rest.
std::string instructions_text(double count) { return count_text(std::round(count * 10) / 10); }

Text count_cell(double count, std::string (*text)(double)) { return count == 0 ? Text() : Text(text(count)); }

std::string margin_text(const Estimate& estimate) {
  return estimate.low && estimate.high ? "±" + figure_text((*estimate.high - *estimate.low) / 2) : "";
}

class TreeView {
 public:
  explicit TreeView(const Breakdown& breakdown) : breakdown_(breakdown), time_(breakdown.time_metric()) {
    const std::string time(time_ ? time_->name : "");
    const std::string callees = "with callees";
    grid_.columns = {{"function", Column::words},          {"instr", Column::numbers, callees},
                     {"locked", Column::numbers, callees}, {time, Column::numbers, callees},
                     {"", Column::numbers, callees},       {"instr", Column::numbers, "own code"},
                     {time, Column::numbers, "own code"}};
    for (const auto& part : breakdown.parts()) {
      instructions_ += breakdown.value(part.phase, metrics::instructions, part.cost);
      time_total_ += time_of(part.phase, part.cost);
    }
  }

  Grid grid() && {
    for (const auto& part : breakdown_.parts()) {
      std::vector<Text> row = cells(phase_title(part.phase), part.phase, part.cost);
      if (time_ && part.figures.at(time_->name).measured())
        row[4] = margin_text(part.figures.at(time_->name).estimate);
      for (Text& cell : row) cell.tone = Tone::strong;
      grid_.rows.push_back(std::move(row));
      for (const std::size_t root : part.roots) add(root, " ");
    }
    return std::move(grid_);
  }

 private:
  [[nodiscard]] double time_of(std::string_view phase, const Cost& cost) const {
    return time_ ? breakdown_.value(phase, *time_, cost) : 0;
  }

  [[nodiscard]] std::vector<Text> cells(const std::string& name, std::string_view phase,
                                        const Cost& cost) const {
    const auto time = time_ ? breakdown_.reading(phase, *time_, cost).estimate() : std::nullopt;
    return {name, count_cell(breakdown_.value(phase, metrics::instructions, cost), instructions_text),
            count_cell(breakdown_.value(phase, metrics::locked_ops, cost), count_text),
            time ? figure_text(time->value) : "", Text(time ? margin_text(*time) : "", Tone::faint)};
  }

  void add(std::size_t place, const std::string& indent) {
    const Breakdown::Node& node = breakdown_.nodes()[place];
    const std::string_view phase = node.call->phase;
    if (node.caller && node.cumulative.locked_ops.empty() &&
        breakdown_.value(phase, metrics::instructions, node.cumulative) <= least_shown * instructions_ &&
        time_of(phase, node.cumulative) <= least_shown * time_total_) {
      return;
    }
    std::vector<Text> row = cells(indent + node.call->function, phase, node.cumulative);
    row.push_back(count_cell(breakdown_.value(phase, metrics::instructions, node.own), instructions_text));
    row.push_back(count_cell(time_of(phase, node.own), figure_text));
    if (node.call->inlined) row.front().tone = Tone::faint;
    grid_.rows.push_back(std::move(row));
    const std::string inner = "·" + indent;
    for (const auto& [line, count] : node.locked_at) {
      grid_.rows.push_back({{fmt::format("{}at {}", inner, line), Tone::warning}, {}, count_text(count)});
    }
    for (const std::size_t callee : node.callees) add(callee, inner);
  }

  const Breakdown& breakdown_;
  std::optional<Metric> time_;
  double instructions_ = 0;
  double time_total_ = 0;
  Grid grid_;
};

Text change_cell(double change, const std::string& text) {
  return text == "0" ? Text() : Text(text, change > 0 ? Tone::bad : Tone::good);
}

std::string time_change_text(const Estimate& change) {
  return fmt::format("{}{} {}", change.value < 0 ? "-" : "+", figure_text(std::abs(change.value)),
                     margin_text(change));
}

Grid count_changes(const FunctionChanges& changes) {
  const std::string callees = "with all callees";
  Grid grid{{{"function", Column::words},
             {"instr", Column::numbers, "its change"},
             {"locked", Column::numbers, "its change"},
             {"instr", Column::numbers, callees},
             {std::string(changes.time ? changes.time->name : ""), Column::numbers, callees}},
            {}};
  CountChange rest;
  std::size_t left_out = 0;
  for (const FunctionChange& change : changes.ranked) {
    if (!change.counts_moved) continue;
    if (grid.rows.size() == most_changes) {
      rest += change.charged;
      ++left_out;
      continue;
    }
    const auto instructions = [](const FunctionChange::Figures& side) {
      return instructions_text(side.cumulative.at(metrics::instructions.name).value);
    };
    const auto time = changes.time ? change_in(change.base.cumulative, change.other.cumulative, *changes.time)
                                   : std::nullopt;
    const CountChange& charged = change.charged;
    grid.rows.push_back(
        {std::string(change.function) + (!change.base.runs    ? " (new)"
                                         : !change.other.runs ? " (gone)"
                                                              : ""),
         change_cell(charged.instructions, signed_count_text(charged.instructions)),
         change_cell(charged.locked_ops, signed_count_text(charged.locked_ops)),
         instructions(change.base) + " → " + instructions(change.other),
         time ? Text(time_change_text(*time), time->low > 0 || time->high < 0 ? Tone::plain : Tone::faint)
              : Text()});
  }
  if (left_out > 0) {
    grid.rows.push_back({{fmt::format("{} more", left_out), Tone::faint},
                         change_cell(rest.instructions, signed_count_text(rest.instructions)),
                         change_cell(rest.locked_ops, signed_count_text(rest.locked_ops))});
  }
  return grid;
}

Grid time_changes(const FunctionChanges& changes, const Metric& time) {
  std::vector<std::pair<Estimate, const FunctionChange*>> moved;
  for (const FunctionChange& change : changes.ranked) {
    const auto own = change_in(change.base.own, change.other.own, time);
    if (change.time_moved && own) moved.emplace_back(*own, &change);
  }
  std::ranges::stable_sort(moved, std::greater(), [](const auto& one) { return std::abs(one.first.value); });
  const std::string group = fmt::format("{} of its own code", time.name);
  Grid grid{{{"function", Column::words},
             {"before", Column::numbers, group},
             {"after", Column::numbers, group},
             {"change", Column::numbers, group}},
            {}};
  for (const auto& [own, change] : std::span(moved).first(std::min(moved.size(), most_changes))) {
    grid.rows.push_back({std::string(change->function), figure_text(change->base.own.at(time.name).value),
                         figure_text(change->other.own.at(time.name).value),
                         change_cell(own.value, time_change_text(own))});
  }
  return grid;
}

Document functions_view(Runs runs) {
  Document document;
  const std::vector<Measurement> all = measurements_of(runs);
  for (const Cohort& cohort : cohorts_of(all, Models::apart)) {
    document.emplace_back(Heading{functions_title(cohort)});
    add_call_tree(document, cohort);
  }
  add_caveats(document, all);
  add_completeness(document, runs);
  return document;
}

Document changes_view(const Comparison& comparison) {
  Document document = comparison_head(comparison);
  for (const Match& match : comparison.matches) {
    for (const Entry& entry : match.others) {
      document.emplace_back(Heading{changes_title(comparison, match.base_of(entry), entry)});
      add_function_changes(document, match.base_of(entry).cohort, entry.cohort);
    }
  }
  return document;
}

}  // namespace

std::string functions_title(const Cohort& cohort) {
  const Row& row = cohort.about();
  return fmt::format("{}: {}, {}, {}; per {}", workload_title(row), runtime_title(row), row.arch, row.label,
                     per_title(cohort.members.front().per()));
}

std::string changes_title(const Comparison& comparison, const Entry& base, const Entry& entry) {
  return fmt::format("{}: {} against {}, per {}", entry.cohort.title, comparison.sides[entry.side].name,
                     comparison.sides[base.side].name, per_title(entry.cohort.members.front().per()));
}

void add_function_notes(Document& document, const Cohort& cohort, const Breakdown& breakdown) {
  const auto note = [&document](const std::string& text) { document.emplace_back(Text(text, Tone::faint)); };
  const Row* counts = cohort.pooled(name_of(kTotal), metrics::instructions.name).row;
  const Row* time = cohort.pooled(name_of(kTotal), metrics::ns.name).row;
  if (counts != nullptr && !counts->reading.estimate()) {
    note("No counts: " + counts->reading.reason() + ".");
  } else if (breakdown.empty()) {
    note("No cost by function is stored. gmpbench stores it since version 0.2.0.");
  } else if (counts != nullptr && counts->method != "stepped") {
    note("The path never repeats, so the counts are means. --format csv has their intervals.");
  }
  if (time != nullptr && time->reading.status() != Status::ok) {
    document.emplace_back(
        Text(fmt::format("Times are {}: {}.", name_of(time->reading.status()), time->reading.reason()),
             time->reading.estimate() ? Tone::warning : Tone::faint));
  }
}

void add_call_tree(Document& document, const Cohort& cohort) {
  const Breakdown breakdown(cohort);
  if (!breakdown.empty()) document.emplace_back(TreeView(breakdown).grid());
  add_function_notes(document, cohort, breakdown);
}

void add_function_changes(Document& document, const Cohort& base, const Cohort& other) {
  const FunctionChanges changes = function_changes(base, other);
  const auto note = [&document](const char* text) { document.emplace_back(Text(text, Tone::faint)); };
  if (changes.counted) {
    Grid grid = count_changes(changes);
    if (grid.rows.empty()) {
      document.emplace_back(Text("No function's counts changed."));
    } else {
      document.emplace_back(std::move(grid));
      note(
          "A function's change is that of its own code, and the whole of the calls that it began or ceased "
          "to make.");
    }
  }
  if (changes.time) {
    Grid grid = time_changes(changes, *changes.time);
    grid.rows.empty() ? document.emplace_back(Text("No function's own time clearly changed."))
                      : document.emplace_back(std::move(grid));
  }
  if (!changes.counted || !changes.time) {
    if (base.members.front().per() != other.members.front().per())
      note("The two have different units of work.");
    Document notes;
    for (const Cohort* cohort : {&base, &other}) add_function_notes(notes, *cohort, Breakdown(*cohort));
    for (auto one = notes.begin(); one != notes.end(); ++one) {
      const auto same = [&](const auto& earlier) {
        return std::get<Text>(earlier).text == std::get<Text>(*one).text;
      };
      if (std::none_of(notes.begin(), one, same)) document.push_back(*one);
    }
  }
}

std::string write_functions_table(Runs runs, Style style) {
  return terminal_text(functions_view(runs), style.colour);
}

std::string write_functions_markdown(Runs runs, Style /*style*/) {
  return markdown_text(functions_view(runs));
}

std::string write_function_changes_table(const Comparison& comparison, Style style) {
  return terminal_text(changes_view(comparison), style.colour);
}

std::string write_function_changes_markdown(const Comparison& comparison, Style /*style*/) {
  return markdown_text(changes_view(comparison));
}

}  // namespace results
