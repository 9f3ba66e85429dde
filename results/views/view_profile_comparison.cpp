#include "results/views/view_profile_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/model/groups.hpp"
#include "results/model/profile_names.hpp"
#include "results/model/text.hpp"
#include "results/views/flame_graph.hpp"
#include "results/views/page/frame.hpp"
#include "results/views/profile_parts.hpp"
#include "results/views/view_cells.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

constexpr std::string_view total = name_of(kTotal);
constexpr std::size_t rows_on_screen = 5;
constexpr std::size_t rows_on_page = 25;

bool has_same_meaning(const Contrast& contrast) { return contrast.base.meaning == contrast.other.meaning; }

// One side against its base.
class Pair {
 public:
  Pair(const ProfileComparison& comparison, const Match& match, const Entry& entry, std::string graph = {})
      : comparison_(comparison),
        match_(match),
        entry_(entry),
        base_(comparison.side_of(match.base_of(entry))),
        other_(comparison.side_of(entry)),
        graph_(std::move(graph)),
        has_units_(contrast(total, metrics::cpu_ns_per_op.name).ratio.has_value()),
        alike_(has_same_meaning(contrast(total, metrics::cpu_share.name))) {}

  void add_to(Document& document, std::size_t most) const {
    document.emplace_back(
        Heading{fmt::format("{}: {} against {}", entry_.cohort.title, other_.name, base_.name)});
    add_totals(document);
    if (!alike_) {
      document.emplace_back(
          Text("One side is from before gmpbench 0.3.0, which counts other work as switching. "
               "Profile it again to compare findings and lines.",
               Tone::warning));
      return;
    }
    add_findings(document);
    add_parts(document, "site", "line whose switching changed most", most);
    add_parts(document, "activity", "activity that changed most", most / 2 + 1);
    add_parts(document, "rest", "other work that changed most", most / 2 + 1);
  }

  [[nodiscard]] std::string flame_section() const {
    const auto stacks = [&](const ProfileSide& side) {
      double whole = 0;
      ProfileSide counted_runs;
      for (const Profile* run : side.runs) {
        const auto size = run->total(has_units_ ? metrics::ops.name : metrics::cpu_seconds.name).value();
        if (size > 0.0) counted_runs.runs.push_back(run);
        whole += size.value_or(0) * (has_units_ ? 1 : 1e9);
      }
      return merged_stacks(counted_runs, &Profile::stacks, 1 / whole);
    };
    const std::string graph =
        !alike_ ? ""
                : differential_flame_graph(stacks(base_), stacks(other_),
                                           {.root = "all CPU time",
                                            .value_text = has_units_ ? time_text : percent_text,
                                            .id = graph_});
    if (graph.empty()) return "";
    return html_text(
               {Heading{has_units_ ? "CPU time for each unit" : "Shares of the CPU time"},
                Text(fmt::format(
                         "A function's own code is red where {} spends more than {}, and blue where less.",
                         other_.name, base_.name),
                     Tone::faint)}) +
           graph;
  }

 private:
  [[nodiscard]] Contrast contrast(std::string_view phase, std::string_view metric) const {
    return {match_, entry_, phase, metric};
  }

  void add_totals(Document& document) const {
    Grid grid{{{"", Column::fixed}, {shortened(base_.name, 10)}}, {}};
    add_contrast_columns(grid, shortened(other_.name, 10), "");
    const auto add = [&](const std::string& title, std::string_view metric, bool judged = true) {
      const Contrast figures = contrast(total, metric);
      if (!(figures.base.value() > 0.0) && !(figures.other.value() > 0.0)) return;
      std::vector<Text> row = contrast_cells(figures);
      row.front() = profile_figure(figures.other);
      const bool repeated = figures.base.used.size() > 1 && figures.other.used.size() > 1;
      if (figures.ratio && !(judged && repeated))
        row = {row[0], row[1].text, "", Text(judged ? "one run" : "not judged", Tone::faint)};
      if (row.back().text == "no clear difference") row.back() = {"unclear", Tone::faint};
      if (title.find("delay") != std::string::npos && row.back().text == "more")
        row.back() = {"longer", Tone::bad};
      if (title.find("delay") != std::string::npos && row.back().text == "fewer")
        row.back() = {"shorter", Tone::good};
      row.insert(row.begin(), {title, profile_figure(figures.base)});
      if (metric == match_.metric) row.front().tone = Tone::strong;
      grid.rows.push_back(std::move(row));
    };
    add("CPU time a unit", metrics::cpu_ns_per_op.name);
    add("switching time a unit", metrics::switching_ns_per_op.name);
    add("switches a unit", metrics::switches_per_op.name);
    add("units a second", metrics::ops_per_second.name);
    if (!has_units_) {
      add("CPU time", metrics::cpu_seconds.name, false);
      add("switches", metrics::switches.name, false);
    }
    add("share of switching", metrics::cpu_share.name, false);
    for (const std::string_view layer : kLayerNames) {
      add(fmt::format("delay {}, p99", layer), p99_metric(layer));
      if (match_.metric == waiting_metric(layer)) add(fmt::format("delay {}, a unit", layer), match_.metric);
    }
    if (match_.metric == worst_delay_metric) add("worst delay, p99", worst_delay_metric);
    document.emplace_back(std::move(grid));
    add_missing(document, "Switching time and lines", metrics::cpu_share.name);
    add_missing(document, "Delays in the runtime", p99_metric(kLayerNames[kRunQueue]));
    if (!has_units_) {
      document.emplace_back(
          Text("With no count of work, this cannot say which side costs less: a share can rise "
               "when a program gets better. Profile with --ops or --ops-from.",
               Tone::warning));
    }
  }

  void add_missing(Document& document, const char* title, std::string_view metric) const {
    const Contrast figures = contrast(total, metric);
    const Pooled& lacking = figures.base.measured() ? figures.other : figures.base;
    if (lacking.measured() || lacking.row == nullptr) return;
    document.emplace_back(
        Text(fmt::format("{} are not compared: {}.", title, lacking.row->reading.reason()), Tone::warning));
  }

  // A side has a finding if most of its runs have it, and lacks it if nearly all do.
  void add_findings(Document& document) const {
    struct Seen {
      const ProfileFinding* finding;
      bool in_base;
    };
    std::vector<Seen> all;
    // Runs that were too short to judge have no findings either.
    const Contrast judged = contrast(total, metrics::cpu_share.name);
    const bool sure =
        2 * judged.base.used.size() > base_.runs.size() && 2 * judged.other.used.size() > other_.runs.size();
    for (const Entry* side : {&entry_, &match_.base_of(entry_)}) {
      for (const Measurement& run : side->cohort.members) {
        for (const ProfileFinding& finding : comparison_.sources.at(run.run).findings)
          all.push_back({&finding, side != &entry_});
      }
    }
    Grid grid{{{"finding", Column::fixed},
               {"cause", Column::fixed},
               {"in runs"},
               Column("where", Column::words).never_shortened()},
              {}};
    for (const auto& same :
         group_by(all, [](const Seen& one) { return std::pair(one.finding->cause, one.finding->site); })) {
      const std::size_t in_base = std::ranges::count(same, true, &Seen::in_base);
      const double before = 1.0 * in_base / base_.runs.size();
      const double after = 1.0 * (same.size() - in_base) / other_.runs.size();
      if (std::max(before, after) <= 0.5) continue;
      const Text state = !sure && std::min(before, after) <= 0.25 ? Text("unclear", Tone::faint)
                         : before <= 0.25                         ? Text("came", Tone::bad)
                         : after <= 0.25                          ? Text("went", Tone::good)
                                                                  : Text("stays");
      grid.rows.push_back({state, same.front().finding->cause,
                           fmt::format("{} → {}", in_base, same.size() - in_base),
                           brief_site(same.front().finding->site)});
    }
    document.emplace_back(std::move(grid));
  }

  void add_parts(Document& document, const std::string& group, const char* title, std::size_t most) const {
    const std::string_view metric = has_units_ ? part_metric : metrics::cpu_share.name;
    const std::string prefix = part_name(group, "");
    std::multimap<double, std::vector<Text>, std::greater<>> ranked;
    for (const auto& [phase, stored] : entry_.cohort.figures()) {
      if (stored != metric || !phase.starts_with(prefix)) continue;
      const Contrast part = contrast(phase, metric);
      const double change = part.other.estimate.value - part.base.estimate.value;
      if (!comparable(part.base, part.other) || change == 0) continue;
      const std::string name(phase.substr(prefix.size()));
      Text cell = brief_site(name);
      if (!graph_.empty() && is_line(name)) {
        cell.link = link_to(group, name);
        cell.link.graph = graph_;
      }
      const Standing place = standing(part.base, part.other, 1);
      const bool clear = place == Standing::above || place == Standing::below;
      const std::string size = (has_units_ ? time_text : percent_text)(std::abs(change));
      ranked.emplace(
          std::abs(change),
          std::vector<Text>{profile_figure(part.base), profile_figure(part.other),
                            Text(fmt::format("{}{}{}", clear ? "" : "?", change > 0 ? "+" : "−", size),
                                 !clear       ? Tone::faint
                                 : change > 0 ? Tone::bad
                                              : Tone::good),
                            std::move(cell)});
    }
    Grid grid{{{shortened(base_.name, 10)},
               {shortened(other_.name, 10)},
               {"change"},
               Column(title, Column::words).never_shortened()},
              {}};
    for (auto& [size, row] : ranked) {
      if (grid.rows.size() < most) grid.rows.push_back(std::move(row));
    }
    document.emplace_back(std::move(grid));
  }

  const ProfileComparison& comparison_;
  const Match& match_;
  const Entry& entry_;
  ProfileSide base_;
  ProfileSide other_;
  std::string graph_;  // its id on a page
  bool has_units_;
  bool alike_;
};

Document head_of(const ProfileComparison& comparison) {
  Document document = comparison_head(comparison.figures);
  for (const Entry& entry : comparison.figures.unmatched) {
    document.emplace_back(Text(fmt::format("Not compared: {}, which is only in {}.", entry.cohort.title,
                                           comparison.figures.sides[entry.side].name),
                               Tone::warning));
  }
  if (varies_procs(comparison)) add_procs(document, comparison);
  return document;
}

// What each side's profiles have to say of themselves.
void add_notes(Document& document, const ProfileComparison& comparison) {
  constexpr std::size_t most_notes = 4;
  std::vector<std::string> notes;
  for (const Run& run : comparison.runs) {
    const Profile& profile = *comparison.sources.at(&run).profile;
    const Reading units = profile.total(metrics::ops.name);
    if (units.status() == Status::disturbed)
      notes.push_back("The count of work is in doubt: " + units.reason() + ".");
    notes.insert(notes.end(), profile.notes.begin(), profile.notes.end());
  }
  notes = distinct(notes, [](const std::string& note) { return note; });
  notes.resize(std::min(notes.size(), most_notes));
  if (!varies_procs(comparison))
    document.emplace_back(
        Text("± is half of a ratio's 95% interval. A change after a ? may be chance.", Tone::faint));
  for (const std::string& note : notes) document.emplace_back(Text(note, Tone::warning));
}

Document document_of(const ProfileComparison& comparison) {
  Document document = head_of(comparison);
  for (const Match& match : comparison.figures.matches) {
    for (const Entry& entry : match.others) {
      if (!varies_procs(comparison)) Pair(comparison, match, entry).add_to(document, rows_on_screen);
    }
  }
  add_notes(document, comparison);
  return document;
}

}  // namespace

Text profile_figure(const Pooled& figure) {
  if (!figure.measured()) return {};
  const double value = figure.estimate.value;
  const std::string& metric = figure.row->metric;
  const Unit unit = metric_named(metric).unit;
  const bool in_ns = metric.ends_with("_ns") || metric.find("ns_per_") != std::string::npos;
  return {value == 0              ? "0"
          : in_ns                 ? time_text(value)
          : unit == Unit::seconds ? time_text(1e9 * value)
          : unit == Unit::share   ? percent_text(value)
                                  : figure_text(value),
          figure.row->reading.status() == Status::ok ? Tone::plain : Tone::warning};
}

std::string write_profile_comparison_table(const ProfileComparison& comparison, Style style) {
  return terminal_text(document_of(comparison), style.colour);
}

std::string write_profile_comparison_markdown(const ProfileComparison& comparison, Style /*style*/) {
  return markdown_text(document_of(comparison));
}

std::string write_profile_comparison_html(const ProfileComparison& comparison, Style /*style*/) {
  Document head = head_of(comparison);
  add_notes(head, comparison);
  std::string page = flame_graph_assets() + html_text(head) + flame_search_box();
  std::size_t graphs = 0;
  for (const Match& match : comparison.figures.matches) {
    for (const Entry& entry : match.others) {
      const Pair pair(comparison, match, entry, fmt::format("changes-{}", ++graphs));
      Document tables;
      pair.add_to(tables, rows_on_page);
      page.append(html_text(tables)) += pair.flame_section();
    }
  }
  return framed_page("Profiles compared", page);
}

}  // namespace results
