#include "results/model/profile_pool.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "results/model/cohort.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

constexpr std::size_t most_notes = 6;
constexpr std::size_t most_moments = 10;

// One figure in each run of a side.
struct Figures {
  const ProfileRow* about;
  std::vector<Reading> readings;
};

bool is_experiment(const Profile* profile) { return profile->sampling.contains(round_fact); }

bool has_earlier_meaning(const Profile* profile) { return is_older({profile->tool, {}, true, {}}, "0.3.0"); }

void check_alike(const ProfileSide& side) {
  const Profile& first = *side.runs.front();
  for (const Profile* run : side.runs) {
    if (run->program != first.program || run->runtime_version != first.runtime_version) {
      throw std::invalid_argument(fmt::format(
          "only profiles of one program can be pooled, and these are of {} ({}) and {} ({}); to set them "
          "against each other, use 'gmpbench compare'",
          first.program, first.runtime_version, run->program, run->runtime_version));
    }
    if (has_earlier_meaning(run) != has_earlier_meaning(&first)) {
      throw std::invalid_argument(
          "profiles from before gmpbench 0.3.0 count other work as switching, and cannot be pooled with "
          "later "
          "ones; take them again");
    }
  }
}

std::vector<Figures> figures_of(const ProfileSide& side) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::vector<const ProfileRow*>>
      rows;
  std::vector<Figures> all;
  for (std::size_t run = 0; run < side.runs.size(); ++run) {
    for (const ProfileRow& row : side.runs[run]->rows) {
      const auto [entry, is_new] = rows.try_emplace({row.group, row.name, row.metric}, side.runs.size());
      if (is_new) all.push_back({&row, {}});
      entry->second[run] = &row;
    }
  }
  for (Figures& figures : all) {
    const ProfileRow& about = *figures.about;
    const auto& found = rows.at({about.group, about.name, about.metric});
    for (std::size_t run = 0; run < side.runs.size(); ++run)
      figures.readings.push_back(reading_among_runs(*side.runs[run], found[run], about.group));
  }
  return all;
}

Reading mean_of_runs(const Figures& figures) {
  const Run run;
  std::vector<Row> rows(figures.readings.size());
  Cohort cohort;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rows[index].reading = figures.readings[index];
    cohort.members.push_back({&run, {&rows[index]}});
  }
  const Pooled mean = cohort.pooled("", "");
  if (!mean.measured()) return figures.about->reading;
  if (mean.row->reading.status() != Status::ok)
    return Reading::disturbed(mean.estimate, {}, mean.row->reading.reason());
  Reading reading = Reading::measured(metric_named(figures.about->metric), mean.estimate);
  if (reading.value() || mean.estimate.value == 0) return reading;
  return Reading::disturbed(mean.estimate, {},
                            "the runs differ so much that an interval reaches 0; take more");
}

// A ratio of two sums is the mean of the replicas' ratios, each weighted by what it divides by.
double weight_of(const Profile& replica, const Metric& metric) {
  const auto total = [&](const Metric& by) { return replica.total(by.name).value().value_or(0); };
  if (metric == metrics::ns_per_switch) return total(metrics::switches);
  if (metric.name.ends_with("_per_op")) return total(metrics::ops);
  if (metric != metrics::schedule_share) return total(metrics::cpu_seconds);
  for (const ProfileRow* row : replica.group("phase")) {
    if (row->name == name_of(kSchedule))
      return total(metrics::cpu_seconds) * row->reading.value().value_or(0);
  }
  return 0;
}

// Bounds add up as the values do, since they also hold errors that all replicas share.
Reading sum_of_replicas(const ProfileSide& side, const Figures& figures) {
  const Metric metric = metric_named(figures.about->metric);
  if (metric.name.ends_with("p50_ns") || metric.name.ends_with("p99_ns")) {
    const Reading& worst = *std::ranges::max_element(figures.readings, {}, &Reading::value);
    return worst.value() > 0.0 ? worst : figures.about->reading;
  }
  const bool is_ratio =
      metric.unit == Unit::share || metric.unit == Unit::ns || metric == metrics::switches_per_op;
  std::array<double, 3> sums{};
  double weights = 0;
  bool has_interval = false;
  std::string doubt;
  for (std::size_t run = 0; run < side.runs.size(); ++run) {
    const Reading& reading = figures.readings[run];
    if (!reading.value() && is_ratio) continue;
    if (!reading.value()) return reading;  // a sum with a part missing would read too low
    const double weight = is_ratio ? weight_of(*side.runs[run], metric) : 1;
    const double value = *reading.value();
    sums = {sums[0] + weight * value, sums[1] + weight * reading.low().value_or(value),
            sums[2] + weight * reading.high().value_or(value)};
    weights += weight;
    has_interval |= reading.low().has_value();
    if (doubt.empty()) doubt = reading.reason();
  }
  if (weights == 0) return figures.about->reading;
  const double by = is_ratio ? weights : 1;
  const Reading sum =
      Reading::measured(metric, has_interval ? Estimate{sums[0] / by, sums[1] / by, sums[2] / by}
                                             : Estimate{sums[0] / by, {}, {}});
  return doubt.empty() ? sum : sum.disturbed(doubt);
}

void add_rows(Profile& pool, const ProfileSide& side, bool repeats) {
  std::vector<ProfileRow> rows;
  for (const Figures& figures : figures_of(side)) {
    const ProfileRow& about = *figures.about;
    rows.push_back({about.group, about.name, about.metric,
                    repeats ? mean_of_runs(figures) : sum_of_replicas(side, figures)});
  }
  for (auto& group : group_by(rows, [](const ProfileRow& row) { return row.group; })) {
    if (const std::string& name = group.front().group;
        name != "total" && name != "phase" && name != "delay") {
      std::stable_sort(group.begin(), group.end(), [](const ProfileRow& a, const ProfileRow& b) {
        return a.reading.value() > b.reading.value();
      });
    }
    pool.rows.insert(pool.rows.end(), group.begin(), group.end());
  }
}

// One replica's trouble is trouble. What only a few runs of the same program found is chance.
void add_findings(Profile& pool, const ProfileSide& side, bool repeats) {
  std::vector<std::pair<const ProfileFinding*, double>> all;
  for (const Profile* run : side.runs) {
    for (std::size_t rank = 0; rank < run->findings.size(); ++rank)
      all.emplace_back(&run->findings[rank], 1.0 / (rank + 1));
  }
  std::multimap<double, ProfileFinding, std::greater<>> ranked;
  for (const auto& same :
       group_by(all, [](const auto& one) { return std::pair(one.first->cause, one.first->site); })) {
    if (repeats && 2 * same.size() <= side.runs.size()) continue;
    double score = 0;
    for (const auto& one : same) score += one.second;
    ranked.emplace(score, *same.front().first)->second.text +=
        fmt::format(" (Found in {} of {}, with the first one's figures.)", same.size(),
                    counted(side.runs.size(), repeats ? "run" : "replica"));
  }
  for (auto& [score, finding] : ranked) {
    pool.verdict.push_back(finding.text);
    pool.findings.push_back(std::move(finding));
  }
  if (!pool.findings.empty()) return;
  const auto is_judged = [](const Profile* run) {
    return run->total(metrics::cpu_share.name).value().has_value();
  };
  pool.verdict = {std::ranges::none_of(side.runs, is_judged) ? "No profile had enough CPU time to judge."
                  : repeats                                  ? "Nothing was found in most of the runs."
                                                             : "No replica has a finding."};
}

void add_facts(Profile& pool, const ProfileSide& side, bool repeats) {
  const auto numbers = [&](const char* name) {
    std::vector<double> values;
    values.reserve(side.runs.size());
    for (const Profile* run : side.runs) values.push_back(fact_number(run->sampling, name).value_or(0));
    return values;
  };
  // What the profiles do not agree on is no fact of the pool.
  std::erase_if(pool.sampling, [&](const auto& fact) {
    return std::ranges::any_of(side.runs, [&](const Profile* run) {
      return !run->sampling.contains(fact.first) || run->sampling.at(fact.first) != fact.second;
    });
  });
  const auto has_quota = [](const Profile* run) { return run->sampling.contains("cpu_quota"); };
  if (!has_quota(&pool) && std::ranges::any_of(side.runs, has_quota)) pool.sampling["cpu_quota"] = "varies";
  pool.sampling["sampler"] = fmt::format(
      "{}",
      fmt::join(distinct(side.runs, [](const Profile* run) { return fact_text(run->sampling, "sampler"); }),
                " and "));
  pool.sampling["samples"] = mean(numbers("samples")) * (repeats ? 1 : side.runs.size());
  pool.sampling["wall_seconds"] = mean(numbers("wall_seconds"));
  pool.sampling["missed_share"] = mean(numbers("missed_share"));
}

void add_notes(Profile& pool, const ProfileSide& side, bool repeats) {
  pool.notes = {repeats
                    ? fmt::format("Each figure is the mean of {} runs, with its interval across them.",
                                  side.runs.size())
                    : fmt::format("{} replicas are pooled: counts and times add up, and a percentile is the "
                                  "worst replica's. To set them against each other, use 'gmpbench compare'.",
                                  side.runs.size())};
  for (const Profile* run : side.runs) {
    for (const std::string& note : run->notes) {
      if (pool.notes.size() < most_notes && std::ranges::count(pool.notes, note) == 0)
        pool.notes.push_back(note);
    }
    pool.moments.insert(pool.moments.end(), run->moments.begin(), run->moments.end());
  }
  std::ranges::stable_sort(pool.moments, std::greater(), &Moment::seconds);
  pool.moments.resize(std::min(pool.moments.size(), most_moments));
}

bool stack_before(const Stack* a, const Stack* b) {
  const auto key = [](const Frame& frame) {
    return std::tuple(frame.function.id(), frame.file.id(), frame.line);
  };
  return a->labels != b->labels ? a->labels < b->labels
                                : std::ranges::lexicographical_compare(a->frames, b->frames, {}, key, key);
}

}  // namespace

std::vector<Profile> without_copies(std::vector<Profile> profiles) {
  std::vector<Profile> kept;
  std::map<std::string, std::size_t> places;
  for (Profile& profile : profiles) {
    const auto [place, is_new] = places.try_emplace(profile.run_id, kept.size());
    if (is_new) {
      kept.push_back(std::move(profile));
    } else if (kept[place->second].rows != profile.rows || kept[place->second].label != profile.label) {
      throw std::invalid_argument(
          fmt::format("profile {} is given twice, and the two differ; leave one out, or give the edited one "
                      "its own run_id",
                      shortened(place->first, 100)));
    }
  }
  return kept;
}

std::vector<ProfileSide> sides_by_label(Profiles profiles) {
  std::vector<ProfileSide> sides;
  for (auto& runs : group_by(distinct(profiles, [](const Profile& one) { return &one; }),
                             [](const Profile* one) { return one->label; })) {
    sides.push_back({runs.front()->label, std::move(runs)});
  }
  return sides;
}

std::vector<ProfileSide> pools_of(Profiles profiles) {
  std::vector<ProfileSide> sides = sides_by_label(profiles);
  const auto all = distinct(profiles, [](const Profile& one) { return &one; });
  if (std::ranges::none_of(all, is_experiment)) {
    const auto labels = distinct(sides, [](const ProfileSide& side) { return side.name; });
    sides = {{shortened(fmt::format("{}", fmt::join(labels, ", ")), 200), all}};
  }
  for (const ProfileSide& side : sides) check_alike(side);
  return sides;
}

Profile pooled(const ProfileSide& side) {
  const Profile& first = *side.runs.front();
  if (side.runs.size() == 1) return first;
  const bool repeats = std::ranges::any_of(side.runs, is_experiment);
  const double factor = repeats ? 1.0 / side.runs.size() : 1;
  Profile pool{pooled_id,
               side.name,
               first.program,
               first.runtime_version,
               first.tool,
               first.machine,
               first.sampling,
               {},
               {},
               merged_stacks(side, &Profile::stacks, factor),
               merged_stacks(side, &Profile::waits, factor)};
  add_rows(pool, side, repeats);
  add_findings(pool, side, repeats);
  add_facts(pool, side, repeats);
  add_notes(pool, side, repeats);
  return pool;
}

std::vector<Stack> merged_stacks(const ProfileSide& side, std::vector<Stack> Profile::*stacks,
                                 double factor) {
  std::map<const Stack*, std::size_t, decltype(&stack_before)> places(stack_before);
  std::vector<Stack> merged;
  for (const Profile* run : side.runs) {
    for (const Stack& stack : run->*stacks) {
      const auto [place, is_new] = places.try_emplace(&stack, merged.size());
      if (is_new) merged.push_back({stack.frames, {0}, stack.labels});
      merged[place->second].values.front() += factor * stack.values.front();
    }
  }
  return merged;
}

Reading reading_among_runs(const Profile& profile, const ProfileRow* row, std::string_view group) {
  const auto has_waiting = [&](std::string_view layer) {
    return std::ranges::any_of(profile.group("delay", metrics::seconds.name), [&](const ProfileRow* one) {
      return one->name == layer && one->reading.value();
    });
  };
  Reading nothing = Reading::measured({"nothing"}, {0, {}, {}});
  if (row != nullptr) {
    const bool unseen =
        group == "delay" && row->reading.status() == Status::unresolved && has_waiting(row->name);
    return unseen ? nothing : row->reading;
  }
  const bool is_wait = group == "waiter" || group == "holder" || group == "waker";
  const bool looked =
      is_wait ? has_waiting(kLayerNames[kRunQueue])
              : group != "total" && group != "delay" && profile.total(metrics::cpu_share.name).value();
  return looked ? nothing : Reading::unavailable("a profile does not have it");
}

}  // namespace results
