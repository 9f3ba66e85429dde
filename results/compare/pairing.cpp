#include "results/compare/compare.hpp"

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
    const Entry& last = match.others.empty() ? match.first : match.others.back();
    if (last.side != side)
      candidates[key((match.against == Against::first ? match.first : last).cohort)].first.push_back(&match);
  }
  for (const auto& [unused, found] : candidates) {
    if (found.first.size() != 1 || found.second.size() != 1) continue;
    found.first.front()->others.push_back({side, std::exchange(*found.second.front(), {})});
  }
  std::erase_if(cohorts, [](const Cohort& cohort) { return cohort.members.empty(); });
}

bool shares_total(const Match& match, const Metric& metric) {
  const auto has_total = [&](const Entry& entry) {
    return entry.cohort.pooled(name_of(kTotal), metric.name).measured();
  };
  return std::any_of(match.others.begin(), match.others.end(),
                     [&](const Entry& entry) { return has_total(entry) && has_total(match.base_of(entry)); });
}

// Scenarios that mostly wait have no cycles, and emulated runs no times at all.
std::string natural_metric(const Match& match) {
  const auto like_first = [&](const Entry& entry) { return same_model(match.first.cohort, entry.cohort); };
  const bool one_model = std::all_of(match.others.begin(), match.others.end(), like_first);
  for (const Metric& metric : {metrics::cycles, metrics::ns, metrics::instructions}) {
    if ((one_model || metric.unit != Unit::cycles) && shares_total(match, metric))
      return std::string(metric.name);
  }
  return std::string(metrics::ns.name);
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

// One run can measure other runtimes beside the toolchains that it compares, and they get a label too.
std::vector<Side> take_bystanders(std::vector<Side>& sides) {
  std::map<std::string_view, std::set<const Side*>> by_runtime;
  for (const Side& side : sides) {
    for (const Measurement& one : side.measurements) by_runtime[one.about().runtime].insert(&side);
  }
  const auto has_rival = [&](const Measurement& one) { return by_runtime[one.about().runtime].size() > 1; };
  std::set<const Run*> comparing;
  for (const Side& side : sides) {
    for (const Measurement& one : side.measurements) {
      if (has_rival(one)) comparing.insert(one.run);
    }
  }
  const auto stands_by = [&](const Measurement& one) {
    return !has_rival(one) && comparing.contains(one.run);
  };
  std::vector<Side> kept;
  std::vector<Side> bystanders;
  for (Side& side : sides) {
    const auto& all = side.measurements;
    (!all.empty() && std::all_of(all.begin(), all.end(), stands_by) ? bystanders : kept)
        .push_back(std::move(side));
  }
  sides = std::move(kept);
  return bystanders;
}

std::vector<Match> matches_of(Comparison& comparison) {
  std::vector<Match> matches;
  for (std::size_t side = 0; side < comparison.sides.size(); ++side) {
    std::vector<Cohort> cohorts = titled_cohorts(comparison.sides[side]);
    for (const Likeness like : rounds) {
      if (side > 0 && !cohorts.empty()) pair_up(matches, side, cohorts, like);
    }
    for (Cohort& cohort : cohorts) {
      // In a series, a workload may come in with a later side.
      if (side == 0 || comparison.against == Against::previous) {
        matches.push_back({{side, std::move(cohort)}, {}, {}, comparison.against});
      } else {
        comparison.unmatched.push_back({side, std::move(cohort)});
      }
    }
  }
  return matches;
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

Comparison compare(std::vector<Side> sides, std::string_view metric, Against against) {
  Comparison comparison;
  comparison.bystanders = take_bystanders(sides);
  comparison.sides = std::move(sides);
  comparison.metric_chosen = !metric.empty();
  comparison.against = against;
  for (Match& match : matches_of(comparison)) {
    match.others.empty() ? comparison.unmatched.push_back(std::move(match.first))
                         : comparison.matches.push_back(std::move(match));
  }
  if (comparison.matches.empty()) refuse_strangers(comparison.sides);
  std::stable_sort(comparison.unmatched.begin(), comparison.unmatched.end(),
                   [](const Entry& a, const Entry& b) { return a.side < b.side; });

  const std::string chosen = metric.empty() ? "" : stored_metric(comparison, metric);
  for (Match& match : comparison.matches) {
    match.metric = metric.empty() ? natural_metric(match) : chosen;
  }
  comparison.differences = differences_of(comparison);
  return comparison;
}

}  // namespace results
