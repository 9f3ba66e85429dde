#include "results/compare/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "results/model/groups.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

// Where a side has a workload in several forms, like is paired with like. Each round asks for less.
struct Likeness {
  bool arch;
  bool version;
  bool label;
};
constexpr Likeness rounds[] = {{true, true, true},   {true, true, false},  {true, false, true},
                               {true, false, false}, {false, true, true},  {false, false, true},
                               {false, true, false}, {false, false, false}};

// A title has the version, architecture or label only where the side has the workload in several.
std::vector<Cohort> titled_cohorts(const Side& side) {
  std::vector<Cohort> cohorts = cohorts_of(side.measurements, Models::pooled);
  for (Cohort& cohort : cohorts)
    cohort.title = printable(workload_title(cohort.about()) + ", " + cohort.about().runtime);
  for (const auto column : {&Row::runtime_version, &Row::arch, &Row::label}) {
    std::map<std::string, std::set<std::string_view>> values;
    for (const Cohort& cohort : cohorts) values[cohort.title].insert(cohort.about().*column);
    for (Cohort& cohort : cohorts) {
      if (values[cohort.title].size() > 1) cohort.title += ", " + printable(cohort.about().*column);
    }
  }
  return cohorts;
}

// Moves each cohort that has exactly one counterpart, and no rival for it, into that match.
void pair_up(std::vector<Match>& matches, std::size_t side, std::vector<Cohort>& cohorts, Likeness like) {
  const auto key = [like](const Cohort& cohort) {
    const Row& row = cohort.about();
    const auto part = [](bool wanted, std::string_view text) { return wanted ? text : std::string_view(); };
    return std::tuple(Workload(row), std::string_view(row.runtime), part(like.arch, row.arch),
                      part(like.version, row.runtime_version), part(like.label, row.label));
  };
  std::map<decltype(key(cohorts.front())), std::pair<std::vector<Match*>, std::vector<Cohort*>>> candidates;
  for (Cohort& cohort : cohorts) candidates[key(cohort)].second.push_back(&cohort);
  for (Match& match : matches) {
    if (match.others.empty() || match.others.back().side != side)
      candidates[key(match.base)].first.push_back(&match);
  }
  for (const auto& [unused, found] : candidates) {
    if (found.first.size() != 1 || found.second.size() != 1) continue;
    found.first.front()->others.push_back({side, std::exchange(*found.second.front(), {})});
  }
  std::erase_if(cohorts, [](const Cohort& cohort) { return cohort.members.empty(); });
}

bool shares_total(const Match& match, std::string_view metric) {
  const auto has_total = [metric](const Cohort& cohort) { return cohort.pooled("total", metric).measured(); };
  return has_total(match.base) && std::any_of(match.others.begin(), match.others.end(),
                                              [&](const Entry& entry) { return has_total(entry.cohort); });
}

// Scenarios that mostly wait have no cycles, and emulated runs no times at all.
std::string natural_metric(const Match& match) {
  const auto like_base = [&](const Entry& entry) { return same_model(match.base, entry.cohort); };
  if (std::all_of(match.others.begin(), match.others.end(), like_base) && shares_total(match, "cycles"))
    return "cycles";
  return !shares_total(match, "ns") && shares_total(match, "instructions") ? "instructions" : "ns";
}

std::string stored_metric(const Comparison& comparison, std::string_view wanted) {
  std::set<std::string_view> stored;
  for (const Side& side : comparison.sides) {
    for (const Measurement& one : side.measurements) {
      for (const Row* row : one.rows) stored.insert(row->metric);
    }
  }
  for (const std::string_view metric : stored) {
    if (lower_case(metric) == lower_case(wanted)) return std::string(metric);
  }
  throw std::invalid_argument(
      fmt::format("these results have no metric '{}'; choose from {}", wanted, fmt::join(stored, ", ")));
}

[[noreturn]] void refuse_strangers(const std::vector<Side>& sides) {
  std::string message = "nothing in common: runtime, scenario and sizes must agree";
  for (const Side& side : std::span(sides).first(std::min<std::size_t>(sides.size(), 4))) {
    const std::vector<Cohort> cohorts = titled_cohorts(side);
    message += fmt::format("\n{} has {}", printable(side.name),
                           cohorts.empty() ? "no measurements" : cohorts.front().title);
    if (cohorts.size() > 1) message += fmt::format(", and {} more", cohorts.size() - 1);
  }
  throw std::invalid_argument(message);
}

// Only time makes one side faster: another CPU's cycles have another length, and instructions have none.
bool measures_speed(std::string_view metric, bool one_model) {
  return metric.ends_with("cycles") ? one_model && (is_time(metric) || metric == "perf:cycles")
                                    : is_time(metric);
}

std::string_view verdict_of(const Pooled& base, const Pooled& other, bool speed) {
  for (const Pooled* side : {&other, &base}) {
    if (!side->measured())
      return side->row == nullptr || side->row->reading.status() == Status::ok
                 ? "missing"
                 : name_of(side->row->reading.status());
  }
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

std::vector<Side> sides_by_label(std::span<const Run> runs) {
  std::vector<Side> sides;
  const auto label = [](const Measurement& one) { return std::string_view(one.about().label); };
  for (auto& group : group_by(measurements_of(runs), label)) {
    sides.push_back({group.front().about().label, std::move(group)});
  }
  return sides;
}

std::vector<const Run*> runs_of(const Side& side) {
  return distinct(side.measurements, [](const Measurement& one) { return one.run; });
}

bool is_complete(const Side& side) {
  return std::all_of(side.measurements.begin(), side.measurements.end(),
                     [](const Measurement& one) { return one.run->complete; });
}

const Entry* Match::of_side(std::size_t side) const {
  const auto found = std::partition_point(others.begin(), others.end(),
                                          [side](const Entry& entry) { return entry.side < side; });
  return found != others.end() && found->side == side ? &*found : nullptr;
}

Comparison compare(std::vector<Side> sides, std::string_view metric) {
  Comparison comparison{std::move(sides), {}, {}, !metric.empty(), {}};
  std::vector<Match> matches;
  for (Cohort& cohort : titled_cohorts(comparison.sides.at(0))) {
    matches.push_back({std::move(cohort), {}, {}});
  }
  for (std::size_t side = 1; side < comparison.sides.size(); ++side) {
    std::vector<Cohort> cohorts = titled_cohorts(comparison.sides[side]);
    for (const Likeness like : rounds) {
      if (!cohorts.empty()) pair_up(matches, side, cohorts, like);
    }
    for (Cohort& cohort : cohorts) comparison.unmatched.push_back({side, std::move(cohort)});
  }
  for (Match& match : matches) {
    match.others.empty() ? comparison.unmatched.push_back({0, std::move(match.base)})
                         : comparison.matches.push_back(std::move(match));
  }
  if (comparison.matches.empty()) refuse_strangers(comparison.sides);
  std::stable_sort(comparison.unmatched.begin(), comparison.unmatched.end(),
                   [](const Entry& a, const Entry& b) { return a.side < b.side; });

  const std::string chosen = metric.empty() ? "" : stored_metric(comparison, metric);
  for (Match& match : comparison.matches) {
    match.metric = metric.empty() ? natural_metric(match) : chosen;
  }
  return comparison;
}

Contrast::Contrast(const Match& match, const Cohort& cohort, std::string_view phase, std::string_view metric)
    : base(match.base.pooled(phase, metric)),
      other(cohort.pooled(phase, metric)),
      ratio(ratio_of(base, other)),
      verdict(verdict_of(base, other, measures_speed(metric, same_model(match.base, cohort)))) {}

}  // namespace results
