// A comparison as a table, Markdown, CSV and JSON. docs/compare.md describes the columns.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "results/compare/comparison.hpp"
#include "results/formats/fields.hpp"
#include "results/formats/writers.hpp"
#include "results/model/groups.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

Fields contrast_fields(std::string_view base_name, std::string_view name, const Row& about,
                       std::string_view phase, std::string_view metric, const Contrast& contrast,
                       bool judged) {
  const Pooled& base = contrast.base;
  const Pooled& other = contrast.other;
  const Estimate ratio = contrast.ratio.value_or(Estimate{});
  const auto per = [](const Pooled& figure) {
    return figure.row != nullptr ? std::string_view(figure.row->per) : "";
  };
  return {{"base", base_name},
          {"side", name},
          {"label", about.label},
          {"arch", about.arch},
          {"runtime", about.runtime},
          {"runtime_version", about.runtime_version},
          {"scenario", about.scenario},
          {"goroutines", about.goroutines},
          {"procs", about.procs},
          {"buffer", about.buffer},
          {"working_set", about.working_set},
          {"phase", phase},
          {"metric", metric},
          {"base_value", base.value()},
          {"base_low", base.estimate.low},
          {"base_high", base.estimate.high},
          {"base_runs", std::uint64_t{base.used.size()}},
          {"value", other.value()},
          {"low", other.estimate.low},
          {"high", other.estimate.high},
          {"runs", std::uint64_t{other.used.size()}},
          {"per", per(other.row != nullptr ? other : base)},
          {"ratio", contrast.ratio ? std::optional(ratio.value) : std::nullopt},
          {"ratio_low", ratio.low},
          {"ratio_high", ratio.high},
          {"verdict", contrast.verdict},
          {"judged", std::string_view(judged ? "yes" : "no")}};
}

// Every figure that the base or a side has. A measurement that one of them lacks is set against nothing.
template <typename Take>
void for_each_contrast(const Comparison& comparison, Take take) {
  const auto visit = [&](const Match& match, std::size_t side, const Cohort& cohort) {
    auto figures = match.base.figures();
    if (const auto own = cohort.figures(); own != figures) {
      figures.insert(figures.end(), own.begin(), own.end());
      figures = distinct(figures, [](const auto& figure) { return figure; });
    }
    for (const auto& [phase, metric] : figures) {
      take(contrast_fields(comparison.sides.front().name, comparison.sides[side].name,
                           (cohort.members.empty() ? match.base : cohort).about(), phase, metric,
                           {match, cohort, phase, metric}, metric == match.metric));
    }
  };
  const auto visit_sides = [&](const Match& match) {
    for (std::size_t side = 1; side < comparison.sides.size(); ++side) {
      const Entry* entry = match.of_side(side);
      entry != nullptr ? visit(match, side, entry->cohort) : visit(match, side, {});
    }
  };
  for (const Match& match : comparison.matches) visit_sides(match);
  for (const Entry& entry : comparison.unmatched) {
    entry.side == 0 ? visit_sides({entry.cohort, {}, {}}) : visit({}, entry.side, entry.cohort);
  }
}

std::string json_gate(const std::optional<Gate>& gate) {
  if (!gate) return "null";
  constexpr std::string_view outcomes[] = {"pass", "regression", "undecided"};
  std::vector<std::string> findings;
  for (const Finding& finding : gate->findings) {
    findings.push_back(
        "{" +
        json_members({{"outcome", outcomes[finding.regression ? Gate::regression : Gate::undecided]},
                      {"text", finding.text}}) +
        "}");
  }
  return fmt::format(R"({{{}, "findings": {}}})",
                     json_members({{"limit", std::optional(gate->limit)},
                                   {"outcome", outcomes[gate->outcome()]},
                                   {"passed", std::uint64_t{gate->passed}}}),
                     json_lines(findings));
}

Document comparison_view(const Comparison& comparison) {
  Document document = comparison_head(comparison);
  add_contrasts(document, comparison);
  return document;
}

}  // namespace

std::string write_comparison_table(const Comparison& comparison, Style style) {
  return terminal_text(comparison_view(comparison), style.colour);
}

std::string write_comparison_markdown(const Comparison& comparison, Style /*style*/) {
  return markdown_text(comparison_view(comparison));
}

std::string write_comparison_csv(const Comparison& comparison, Style /*style*/) {
  std::string text;
  for_each_contrast(comparison, [&text](const Fields& fields) {
    if (text.empty()) text = csv_header(fields);
    text += csv_line(fields);
  });
  return text;
}

std::string write_comparison_json(const Comparison& comparison, Style /*style*/) {
  std::vector<std::string> sides;
  for (const Side& side : comparison.sides) {
    const auto models = distinct(
        side.measurements, [](const Measurement& one) { return std::string_view(one.about().cpu_model); });
    sides.push_back(
        fmt::format(R"({{{}, "cpu_models": [{}]}})",
                    json_members({{"name", side.name}, {"runs", std::uint64_t{runs_of(side).size()}}}),
                    fmt::join(distinct(models, json_value), ", ")));
  }
  std::string text = fmt::format(
      "{{\n  \"comparison\": 1,\n  \"sides\": {},\n  \"differences\": {},\n  \"gate\": {},\n  \"rows\": [",
      json_lines(sides), json_lines(distinct(differences_of(comparison), json_value)),
      json_gate(comparison.gate));
  for_each_contrast(comparison,
                    [&text](const Fields& fields) { add_json_line(text, "{" + json_members(fields) + "}"); });
  end_json_lines(text);
  return std::move(text) + "\n}\n";
}

}  // namespace results
