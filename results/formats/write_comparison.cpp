// A comparison as CSV and JSON. docs/compare.md describes the columns.
#include <map>

#include "results/formats/formats.hpp"
#include "results/formats/json.hpp"
#include "results/model/comparison.hpp"
#include "results/model/groups.hpp"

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

// Every figure that a side or its base has. A measurement that one of them lacks is set against nothing.
template <typename Take>
void for_each_contrast(const Comparison& comparison, Take take) {
  const auto visit = [&](const Entry& base, const Entry& entry, const auto& judged_metric_of) {
    auto figures = base.cohort.figures();
    if (const auto own = entry.cohort.figures(); own != figures) {
      figures.insert(figures.end(), own.begin(), own.end());
      figures = distinct(figures, [](const auto& figure) { return figure; });
    }
    const Row& about = (entry.cohort.members.empty() ? base : entry).cohort.about();
    for (const auto& [phase, metric] : figures) {
      take(contrast_fields(comparison.sides[base.side].name, comparison.sides[entry.side].name, about, phase,
                           metric, {base.cohort, entry.cohort, phase, metric},
                           metric == judged_metric_of(phase)),
           about);
    }
  };
  const auto visit_sides = [&](const Match& match) {
    std::map<std::string_view, std::string_view> judged;
    const auto judged_metric_of = [&](std::string_view phase) {
      const auto [known, is_new] = judged.try_emplace(phase);
      return is_new ? known->second = judged_metric(match, phase) : known->second;
    };
    const Entry* base = &match.first;
    if (base->side > 0)
      visit({comparison.against == Against::first ? 0 : base->side - 1, {}}, *base, judged_metric_of);
    if (base->side > 0 && comparison.against == Against::first) return;
    for (std::size_t side = base->side + 1; side < comparison.sides.size(); ++side) {
      const Entry absent{side, {}};
      const Entry* entry = match.of_side(side);
      visit(*base, entry != nullptr ? *entry : absent, judged_metric_of);
      if (entry != nullptr && comparison.against == Against::previous) base = entry;
    }
  };
  for (const Match& match : comparison.matches) visit_sides(match);
  for (const Entry& entry : comparison.unmatched) visit_sides({entry, {}, {}, comparison.against});
}

Json json_gate(const std::optional<Gate>& gate) {
  if (!gate) return nullptr;
  constexpr std::string_view outcomes[] = {"pass", "regression", "undecided"};
  Json findings = Json::array();
  for (const Finding& finding : gate->findings) {
    findings.push_back({{"outcome", outcomes[finding.regression ? Gate::regression : Gate::undecided]},
                        {"text", finding.text}});
  }
  return {{"limit", json_of(gate->limit)},
          {"outcome", outcomes[gate->outcome()]},
          {"passed", gate->passed},
          {"findings", findings}};
}

}  // namespace

std::string write_comparison_csv(const Comparison& comparison, Style /*style*/) {
  std::string text;
  for_each_contrast(comparison, [&text](const Fields& fields, const Row& /*about*/) {
    if (text.empty()) text = csv_header(fields);
    text += csv_line(fields);
  });
  return text;
}

JsonDocument comparison_document(const Comparison& comparison) {
  JsonDocument document;
  document.add("comparison", 1);
  document.add("against", comparison.against == Against::first ? "first" : "previous");
  document.add_list("sides");
  for (const Side& side : comparison.sides) {
    const auto models =
        distinct(side.measurements, [](const Measurement& one) { return one.about().cpu_model; });
    document.add_element({{"name", side.name}, {"runs", runs_of(side).size()}, {"cpu_models", models}});
  }
  document.add_list("differences");
  for (const std::string& sentence : comparison.differences) document.add_element(sentence);
  document.add("gate", json_gate(comparison.gate));
  document.add_list("rows");
  for_each_contrast(comparison, [&document](const Fields& fields, const Row& about) {
    Json row = json_of(fields);
    if (const std::string_view caveat = caveat_of(about); !caveat.empty()) row["note"] = caveat;
    document.add_element(row);
  });
  return document;
}

std::string write_comparison_json(const Comparison& comparison, Style /*style*/) {
  return comparison_document(comparison).text();
}

}  // namespace results
