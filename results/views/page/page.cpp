// One page that needs no network. The tables are written here; charts.js draws the charts from the data.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "results/model/comparison.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"
#include "results/views/functions.hpp"
#include "results/views/page/assets.hpp"
#include "results/views/page/frame.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

// More than this many tables in full would only make the page slow to open.
constexpr std::size_t most_in_full = 200;

using Json = nlohmann::ordered_json;

Json json_figure(const Pooled& figure) {
  const auto bound = [](std::optional<double> number) { return number ? Json(*number) : Json(); };
  return {figure.estimate.value, bound(figure.estimate.low), bound(figure.estimate.high)};
}

// The mean of the runs' latencies at each share. Runs that stored other shares than the first are left out.
Json json_distribution(const Cohort& cohort) {
  std::vector<const Row*> rows = cohort.pooled(name_of(kTotal), metrics::p50_ns.name).used;
  Json points = Json::array();
  if (rows.empty()) return points;
  const std::vector<Percentile>& first = rows.front()->distribution;
  std::erase_if(rows, [&first](const Row* row) {
    return !std::equal(first.begin(), first.end(), row->distribution.begin(), row->distribution.end(),
                       [](const Percentile& a, const Percentile& b) { return a.share == b.share; });
  });
  for (std::size_t at = 0; at < first.size(); ++at) {
    double sum = 0;
    for (const Row* row : rows) sum += row->distribution[at].ns;
    points.push_back({first[at].share, sum / rows.size()});
  }
  return points;
}

// One cohort, for the charts. `variant` is what ran it.
Json json_point(const std::string& variant, const Cohort& cohort) {
  const Row& row = cohort.about();
  const Row* total = cohort.pooled(name_of(kTotal), metrics::ns.name).row;
  Json point{{"variant", printable(variant)},
             {"scenario", printable(row.scenario)},
             {"goroutines", row.goroutines},
             {"procs", row.procs},
             {"buffer", row.buffer},
             {"working_set", row.working_set},
             {"per", printable(per_title(cohort.members.front().per()))},
             {"status", name_of(total != nullptr ? total->reading.status() : Status::ok)},
             {"caveat", caveat_of(row)},
             {"distribution", json_distribution(cohort)}};
  // A phase leads with the figure that the table gives it.
  for (const auto& [metric, alone] : {std::pair(metrics::ns, metrics::alone_ns),
                                      {metrics::cycles, metrics::alone_cycles},
                                      {metrics::instructions, metrics::instructions}}) {
    Json figures = Json::object();
    Json shares = Json::object();
    for (const PhaseInfo& phase : std::span(kPhases).first(kTotal + 1)) {
      const std::string name(phase.name);
      const Pooled share = cohort.pooled(name, metric.name);
      if (share.measured()) shares[name] = json_figure(share);
      if (const Pooled figure = cohort.pooled(name, alone.name); figure.measured()) {
        figures[name] = json_figure(figure);
      } else if (share.measured() && !phase.too_short_to_sample) {
        figures[name] = shares[name];
      }
    }
    point[std::string(metric.name)] = std::move(figures);
    point["in_loop"][std::string(metric.name)] = std::move(shares);
  }
  return point;
}

// With no `<`, nothing in it can end the <script> that holds it.
std::string chart_data(const Json& points) {
  Json phases;
  for (const PhaseInfo& phase : kParts) phases[std::string(phase.name)] = phase.title;
  std::string text;
  for (const char c : Json{{"phases", phases}, {"points", points}}.dump())
    c == '<' ? text += "\\u003c" : text += c;
  return text;
}

void add_points(Json& points, const std::vector<Cohort>& cohorts, const std::string& side) {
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
    add_workload(view, all.subspan(index, 1));
    text += details(workload_title(all[index].about()) + (names[index].empty() ? "" : ", " + names[index]),
                    view, false);
  }
  return text + left_out(all.size(), "measurement");
}

std::string page(std::string_view title, const Document& head, const Json& points, const std::string& body) {
  return framed_page(
      title,
      fmt::format(
          R"({}<div id="charts"><noscript><p class="faint">The charts need JavaScript. The tables do not.</p></noscript></div>
{}<script id="points" type="application/json">{}</script>
<script>{}</script>
<script>{}</script>
)",
          html_text(head), body, chart_data(points), assets::chart_library, assets::script));
}

}  // namespace

std::string write_html(Runs runs, Style /*style*/) {
  const std::vector<Measurement> all = measurements_of(runs);
  Document head;
  add_machines(head, all);
  add_completeness(head, runs);
  Json points = Json::array();
  add_points(points, cohorts_of(all, Models::apart), "");
  return page("What a goroutine switch costs", head, points,
              "<h2>Figures</h2>\n" + html_text(overview(runs)) + functions_section(all) +
                  (all.size() > 1 ? measurements_section(all) : "") +
                  machines_section(distinct(runs, [](const Run& run) { return &run; })));
}

std::string write_comparison_html(const Comparison& comparison, Style /*style*/) {
  Json points = Json::array();
  std::vector<const Run*> runs;
  for (const Side& side : comparison.sides) {
    add_points(points, cohorts_of(side.measurements, Models::pooled), side.name);
    for (const Run* run : runs_of(side)) runs.push_back(run);
  }
  Document contrasts;
  add_contrasts(contrasts, comparison);
  return page("Goroutine switches compared", comparison_head(comparison), points,
              "<h2>Figures</h2>\n" + html_text(contrasts) + function_changes_section(comparison) +
                  machines_section(distinct(runs, [](const Run* run) { return run; })));
}

}  // namespace results
