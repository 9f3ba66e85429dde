#include "results/compare/profiles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "results/compare/compare.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

constexpr std::string_view total = name_of(kTotal);
constexpr std::array per_unit{metrics::cpu_ns_per_op, metrics::switching_ns_per_op, metrics::switches_per_op};
constexpr std::size_t least_runs = 3;
// Of lines, activities and the rest, the largest.
constexpr std::size_t most_parts = 200;

using Renames = std::map<std::string, std::string>;
using Part = std::pair<std::string, std::string>;  // a group and a name

std::string renamed(const Renames& names, const std::string& name) {
  // A name in brackets may end in a site.
  for (std::size_t start = 0; start < name.size() && !is_line(name);
       start = std::min(name.find(' ', start), name.size()) + 1) {
    if (const auto found = names.find(name.substr(start, name.size() - start - 1)); found != names.end())
      return name.substr(0, start) + found->second + ')';
  }
  return names.contains(name) ? names.at(name) : name;
}

std::string judged_metric_named(std::string_view wanted) {
  const std::string name = lower_case(wanted);
  if (name.empty()) return std::string(metrics::cpu_ns_per_op.name);
  if (name == "delay" || name == metrics::p99_ns.name || name == worst_delay_metric)
    return std::string(worst_delay_metric);
  if (std::ranges::count(per_unit, metric_named(name)) > 0) return std::string(metric_named(name).name);
  for (const std::string_view layer : kLayerNames) {
    if (name == layer || name == p99_metric(layer)) return p99_metric(layer);
    if (name == waiting_metric(layer)) return waiting_metric(layer);
  }
  throw std::invalid_argument(
      fmt::format("{}; choose cpu_ns_per_op, switching_ns_per_op, switches_per_op, or a delay: {}, or delay "
                  "for the worst",
                  metric_named(name).unit == Unit::share
                      ? "a share is never judged, since it can rise when a program gets better"
                      : fmt::format("profiles cannot be judged by '{}'", wanted),
                  fmt::join(kLayerNames, ", ")));
}

bool is_part(const ProfileRow& row) {
  return row.metric == metrics::cpu_share.name &&
         (row.group == "site" || row.group == "activity" || row.group == "rest");
}

std::vector<Part> largest_parts(const std::vector<ProfileSide>& sides, const std::vector<Renames>& names) {
  std::map<Part, double> shares;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const Profile* run : sides[side].runs) {
      for (const ProfileRow& row : run->rows) {
        if (is_part(row))
          shares[{row.group, renamed(names[side], row.name)}] += row.reading.value().value_or(0);
      }
    }
  }
  std::vector<Part> parts = distinct(shares, [](const auto& share) { return share.first; });
  std::ranges::stable_sort(parts, std::greater(), [&](const Part& part) { return shares.at(part); });
  parts.resize(std::min(parts.size(), most_parts));
  return parts;
}

// One profile as the rows of one measurement.
class Translation {
 public:
  explicit Translation(const Profile& profile)
      : profile_(profile),
        run_{profile.tool, profile.machine, !profile.sampling.contains(stopped_fact), {}} {}

  Run run(const std::vector<Part>& parts, const Renames& names) && {
    for (const Metric& metric : per_unit) add(total, metric.name, counted_total(metric));
    for (const ProfileRow& row : profile_.rows) {
      if (row.group == total && std::ranges::count(per_unit, metric_named(row.metric)) == 0)
        add(total, row.metric, row.reading);
    }
    add_delays();
    std::map<Part, const ProfileRow*> rows;
    for (const ProfileRow& row : profile_.rows) {
      if (is_part(row)) rows[{row.group, renamed(names, row.name)}] = &row;
    }
    for (const Part& part : parts) {
      const Reading share = reading_among_runs(profile_, rows[part], part.first);
      add(part_name(part.first, part.second), metrics::cpu_share.name, share);
      add(part_name(part.first, part.second), part_metric,
          for_each_unit(share, 1e9 * profile_.total(metrics::cpu_seconds.name).value().value_or(0)));
    }
    return std::move(run_);
  }

 private:
  [[nodiscard]] Reading counted_total(const Metric& metric) const {
    return profile_.group("total", metric.name).empty()
               ? Reading::unavailable("there is no count of work; profile with --ops or --ops-from")
               : profile_.total(metric.name);
  }

  [[nodiscard]] Reading for_each_unit(const Reading& reading, double factor) const {
    const Reading units = counted_total(metrics::ops);
    if (!units.value() || !reading.value()) return reading.value() ? units : reading;
    const double by = factor / *units.value();
    const auto scaled = [by](std::optional<double> bound) {
      return bound ? std::optional(*bound * by) : bound;
    };
    const Reading result =
        Reading::measured({"part"}, {*reading.value() * by, scaled(reading.low()), scaled(reading.high())});
    const std::string& doubt = units.reason().empty() ? reading.reason() : units.reason();
    return doubt.empty() ? result : result.disturbed(doubt);
  }

  [[nodiscard]] Reading delay(std::string_view layer, const Metric& metric) const {
    const auto rows = profile_.group("delay", metric.name);
    const auto found = std::ranges::find(rows, layer, &ProfileRow::name);
    return reading_among_runs(profile_, found == rows.end() ? nullptr : *found, "delay");
  }

  void add_delays() {
    std::vector<Reading> p99s;
    for (const std::string_view layer : kLayerNames) {
      add(total, p99_metric(layer), p99s.emplace_back(delay(layer, metrics::p99_ns)));
      add(total, waiting_metric(layer), for_each_unit(delay(layer, metrics::seconds), 1e9));
    }
    // A layer that was watched too briefly may be the worst. One that cannot be read at all is left out.
    const auto unknown = std::ranges::find(p99s, Status::unresolved, &Reading::status);
    add(total, worst_delay_metric,
        unknown != p99s.end() ? *unknown : *std::ranges::max_element(p99s, {}, &Reading::value));
  }

  void add(std::string_view phase, std::string_view metric, const Reading& reading) {
    const std::string round = fact_text(profile_.sampling, round_fact);
    run_.rows.push_back({.run_id = round.empty() ? profile_.run_id : round,
                         .label = profile_.label,
                         .arch = fact_text(profile_.machine, "arch"),
                         .cpu_model = fact_text(profile_.machine, "cpu_model"),
                         .runtime = "go",
                         .runtime_version = profile_.runtime_version,
                         .scenario = "profile",
                         .phase = std::string(phase),
                         .metric = std::string(metric),
                         .reading = reading,
                         .per = "op",
                         .method = std::string(round.empty() ? "profiled" : in_turns)});
  }

  const Profile& profile_;
  Run run_;
};

void add_samplers(ProfileComparison& comparison) {
  const auto samplers = distinct(comparison.runs, [&](const Run& run) {
    return fact_text(comparison.sources.at(&run).profile->sampling, "sampler");
  });
  if (samplers.size() > 1)
    comparison.figures.differences.push_back(
        fmt::format("Different samplers: {}.", fmt::join(samplers, ", ")));
}

}  // namespace

ProfileComparison compare_profiles(const std::vector<ProfileSide>& sides, std::string_view metric,
                                   Against against) {
  const std::string judged = judged_metric_named(metric);
  std::vector<Renames> names;
  names.reserve(sides.size());
  for (const ProfileSide& side : sides)
    names.push_back(&side == &sides.back() ? Renames() : moved_lines(side, sides.back()));
  const std::vector<Part> parts = largest_parts(sides, names);

  ProfileComparison comparison;
  std::vector<Side> measured;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    measured.push_back({sides[side].name, {}});
    for (const Profile* profile : sides[side].runs) {
      const Run& run = comparison.runs.emplace_back(Translation(*profile).run(parts, names[side]));
      auto& source = comparison.sources[&run] = {profile, profile->findings};
      for (ProfileFinding& finding : source.findings) finding.site = renamed(names[side], finding.site);
      measured.back().measurements.push_back(measurements_of(run).front());
    }
  }
  comparison.figures = compare(std::move(measured), judged, against);
  const auto entitle = [&](Entry& entry) {
    const Profile& profile = *comparison.side_of(entry).runs.front();
    entry.cohort.title.replace(0, std::string_view("profile, go").size(), printable(profile.program));
  };
  for (Match& match : comparison.figures.matches) {
    entitle(match.first);
    for (Entry& entry : match.others) entitle(entry);
  }
  for (Entry& entry : comparison.figures.unmatched) entitle(entry);
  add_samplers(comparison);
  return comparison;
}

Gate gate_of(const ProfileComparison& comparison, double limit, bool metric_chosen) {
  // Unlike a run of `switch`, a profile is of one process, and so says nothing of how processes differ.
  Gate too_few{limit, 0, {}};
  for (const Match& match : comparison.figures.matches) {
    for (const Entry& entry : match.others) {
      const Entry& base = match.base_of(entry);
      if (!metric_chosen && !same_model(base.cohort, entry.cohort)) {
        throw std::invalid_argument(
            "cannot gate on CPU time across different CPU models; profile both sides on one machine, or use "
            "--metric switches_per_op");
      }
      const Contrast judged(match, entry, total, match.metric);
      const std::size_t runs = std::min(judged.base.used.size(), judged.other.used.size());
      if (runs == 0 || runs >= least_runs) continue;
      too_few.findings.push_back(
          {false,
           fmt::format(
               "{} has {} with a figure, which is too few to tell; take at least {} with --runs",
               printable(
                   comparison.figures.sides[(runs == judged.base.used.size() ? base : entry).side].name),
               counted(runs, "run"), least_runs)});
    }
  }
  return too_few.findings.empty() ? gate_of(comparison.figures, limit) : too_few;
}

}  // namespace results
