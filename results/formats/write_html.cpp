// One page that needs no network. The tables are written here; page/charts.js draws the charts from the data.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "results/compare/comparison.hpp"
#include "results/formats/fields.hpp"
#include "results/formats/writers.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"
#include "results/views/page/assets.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

// More than this many tables in full would only make the page slow to open.
constexpr std::size_t most_in_full = 200;

std::string json_figures(const Cohort& cohort, std::string_view metric) {
  std::vector<std::string> members;
  const auto add = [&](std::string_view phase) {
    const Pooled figure = cohort.pooled(phase, metric);
    if (!figure.measured()) return;
    members.push_back(fmt::format(R"("{}": [{}, {}, {}])", phase, json_value(figure.value()),
                                  json_value(figure.estimate.low), json_value(figure.estimate.high)));
  };
  for (const PhaseInfo& phase : kParts) add(phase.name);
  add("total");
  return fmt::format(R"("{}": {{{}}})", metric, fmt::join(members, ", "));
}

// One cohort, for the charts. `variant` is what ran it.
std::string json_point(const std::string& variant, const Cohort& cohort) {
  const Row& row = cohort.about();
  const Row* total = cohort.pooled("total", "ns").row;
  return fmt::format(
      "{{{}, {}, {}, {}}}",
      json_members({{"variant", printable(variant)},
                    {"scenario", printable(row.scenario)},
                    {"goroutines", row.goroutines},
                    {"procs", row.procs},
                    {"buffer", row.buffer},
                    {"working_set", row.working_set},
                    {"per", printable(per_title(cohort.members.front().per()))},
                    {"status", name_of(total != nullptr ? total->reading.status() : Status::ok)}}),
      json_figures(cohort, "ns"), json_figures(cohort, "cycles"), json_figures(cohort, "instructions"));
}

void add_points(std::vector<std::string>& points, const std::vector<Cohort>& cohorts,
                const std::string& side) {
  std::vector<Measurement> firsts;
  firsts.reserve(cohorts.size());
  for (const Cohort& cohort : cohorts) firsts.push_back(cohort.members.front());
  const std::vector<std::string> names = variant_names(firsts);
  for (std::size_t index = 0; index < cohorts.size(); ++index) {
    std::string variant = side + (side.empty() || names[index].empty() ? "" : ", ") + names[index];
    points.push_back(json_point(variant.empty() ? cohorts[index].about().runtime : variant, cohorts[index]));
  }
}

std::string details(const std::string& summary, const Document& content, bool open) {
  return fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", open ? " open" : "",
                     html_escaped(summary), html_text(content));
}

std::string left_out(std::size_t count, std::string_view noun) {
  if (count <= most_in_full) return "";
  return html_text(
      {Text(fmt::format("--format json has {}.", counted(count - most_in_full, "more " + std::string(noun))),
            Tone::faint)});
}

std::string machines_section(const std::vector<const Run*>& runs) {
  std::string text = "<h2>Machines</h2>\n";
  for (const Run* run : std::span(runs).first(std::min(runs.size(), most_in_full))) {
    if (run->rows.empty()) continue;
    Grid grid{{{"fact", Column::fixed}, {"value", Column::words}}, {}};
    for (const auto& [prefix, facts] : {std::pair("", &run->machine), std::pair("tool ", &run->tool)}) {
      for (const auto& fact : *facts)
        grid.rows.push_back({prefix + fact.first, fact_text(*facts, fact.first)});
    }
    const auto labels = distinct(run->rows, [](const Row& row) { return std::string_view(row.label); });
    text += details(fmt::format("{}, run {}", fmt::join(labels, ", "), run->rows.front().run_id), {grid},
                    runs.size() == 1);
  }
  return text + left_out(runs.size(), "run");
}

std::string measurements_section(Measurements all) {
  std::string text = "<h2>Each measurement</h2>\n";
  const std::vector<std::string> names = variant_names(all);
  for (std::size_t index = 0; index < std::min(all.size(), most_in_full); ++index) {
    Document view;
    add_full_view(view, all[index]);
    text += details(workload_title(all[index].about()) + (names[index].empty() ? "" : ", " + names[index]),
                    view, false);
  }
  return text + left_out(all.size(), "measurement");
}

std::string page(std::string_view title, const Document& head, const std::vector<std::string>& points,
                 const std::string& body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>gmpbench: {0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}<div id="charts"><noscript><p class="faint">The charts need JavaScript. The tables do not.</p></noscript></div>
{3}<script id="points" type="application/json">{4}</script>
<script>{5}</script>
<script>{6}</script>
</body>
</html>
)",
                     title, assets::style, html_text(head), body, json_lines(points), assets::chart_library,
                     assets::script);
}

}  // namespace

std::string write_html(Runs runs, Style /*style*/) {
  const std::vector<Measurement> all = measurements_of(runs);
  Document head;
  add_machines(head, all);
  add_completeness(head, runs);
  std::vector<std::string> points;
  add_points(points, cohorts_of(all, Models::apart), "");
  return page("What a goroutine switch costs", head, points,
              "<h2>Figures</h2>\n" + html_text(overview(runs)) +
                  (all.size() > 1 ? measurements_section(all) : "") +
                  machines_section(distinct(runs, [](const Run& run) { return &run; })));
}

std::string write_comparison_html(const Comparison& comparison, Style /*style*/) {
  std::vector<std::string> points;
  std::vector<const Run*> runs;
  for (const Side& side : comparison.sides) {
    add_points(points, cohorts_of(side.measurements, Models::pooled), side.name);
    for (const Run* run : runs_of(side)) runs.push_back(run);
  }
  Document contrasts;
  add_contrasts(contrasts, comparison);
  return page("Goroutine switches compared", comparison_head(comparison), points,
              "<h2>Figures</h2>\n" + html_text(contrasts) +
                  machines_section(distinct(runs, [](const Run* run) { return run; })));
}

}  // namespace results
