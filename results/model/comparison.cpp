#include "results/model/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/model/groups.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

// Only time makes one side faster: another CPU's cycles have another length, and instructions have none.
bool measures_speed(const Metric& metric, bool one_model) {
  return metric.unit == Unit::ns || (metric.unit == Unit::cycles && one_model);
}

bool is_sampled_too_coarsely(std::string_view phase, std::string_view metric) {
  return phase_named(phase).too_short_to_sample && metric_named(metric).topic == Topic::loop;
}

std::string_view verdict_of(const Pooled& base, const Pooled& other, bool speed) {
  for (const Pooled* side : {&other, &base}) {
    if (!side->measured())
      return side->row == nullptr || side->row->reading.status() == Status::ok
                 ? "missing"
                 : name_of(side->row->reading.status());
  }
  if (base.meaning != other.meaning) return "meaning changed";
  if (!comparable(base, other)) return "different units";
  if (base.row->reading.status() != Status::ok || other.row->reading.status() != Status::ok)
    return "disturbed";
  switch (standing(base, other, 1)) {
    case Standing::below:
      return speed ? "faster" : "fewer";
    case Standing::above:
      return speed ? "slower" : "more";
    case Standing::level:
      return speed ? "no clear difference" : "same";
    case Standing::unclear:
      break;
  }
  return "no clear difference";
}

}  // namespace

std::vector<const Run*> runs_of(const Side& side) {
  return distinct(side.measurements, [](const Measurement& one) { return one.run; });
}

const Entry* Match::of_side(std::size_t side) const {
  const auto found = std::partition_point(others.begin(), others.end(),
                                          [side](const Entry& entry) { return entry.side < side; });
  return found != others.end() && found->side == side ? &*found : nullptr;
}

const Entry& Match::base_of(const Entry& entry) const {
  return against == Against::first || &entry == others.data() ? first : *std::prev(&entry);
}

std::vector<std::string> gate_lines(const Gate& gate, std::size_t most) {
  const std::size_t regressions = std::count_if(gate.findings.begin(), gate.findings.end(),
                                                [](const Finding& one) { return one.regression; });
  const std::string totals = counted(gate.passed + gate.findings.size(), "total");
  const std::string limit = fmt::format("{:g}%", gate.limit * 100);
  const std::string headlines[] = {
      fmt::format("Passed: no regression above {} in {}.", limit, totals),
      fmt::format("Regression above {} in {} of {}:", limit, regressions, totals),
      fmt::format("Cannot judge {} of {} against the limit of {}:", gate.findings.size(), totals, limit)};
  std::vector<std::string> lines{headlines[gate.outcome()]};
  for (const Finding& finding : std::span(gate.findings).first(std::min(most, gate.findings.size()))) {
    lines.push_back((regressions > 0 && !finding.regression ? "Not judged: " : "") + finding.text);
  }
  if (gate.findings.size() > most)
    lines.push_back(fmt::format("and {} more, which --format json lists", gate.findings.size() - most));
  return lines;
}

Contrast::Contrast(const Cohort& base_cohort, const Cohort& cohort, std::string_view phase,
                   std::string_view metric)
    : base(base_cohort.pooled(phase, metric)), other(cohort.pooled(phase, metric)) {
  if (base.measured() && other.measured() && is_sampled_too_coarsely(phase, metric)) {
    verdict = "not judged";
    return;
  }
  ratio = ratio_of(base, other);
  verdict = verdict_of(base, other, measures_speed(metric_named(metric), same_model(base_cohort, cohort)));
}

std::string_view judged_metric(const Match& match, std::string_view phase) {
  if (phase == name_of(kTotal) || metric_named(match.metric).topic != Topic::loop) return match.metric;
  const Metric& alone = match.metric == metrics::ns.name ? metrics::alone_ns : metrics::alone_cycles;
  const auto is_stamped = [&](const Entry& entry) {
    return entry.cohort.pooled(phase, alone.name).measured();
  };
  if (is_stamped(match.first) && std::all_of(match.others.begin(), match.others.end(), is_stamped))
    return alone.name;
  return is_sampled_too_coarsely(phase, match.metric) ? metrics::instructions.name : match.metric;
}

}  // namespace results
