// An experiment with a side for each value of GOMAXPROCS.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "results/model/text.hpp"
#include "results/views/view_profile_comparison.hpp"

namespace results {
namespace {

constexpr std::string_view total = name_of(kTotal);

struct Goal {
  const char* title;
  std::string_view metric;
  bool more_is_better;
};

constexpr Goal goals[] = {{"Most units a second", metrics::ops_per_second.name, true},
                          {"Least CPU time for each unit", metrics::cpu_ns_per_op.name, false},
                          {"Shortest delay (p99 of the worst layer)", worst_delay_metric, false}};

std::vector<const Entry*> entries_of(const ProfileComparison& comparison) {
  const Match& match = comparison.figures.matches.front();
  std::vector<const Entry*> entries{&match.first};
  for (const Entry& entry : match.others) entries.push_back(&entry);
  return entries;
}

std::string best_for(const ProfileComparison& comparison, const Goal& goal) {
  std::vector<std::pair<std::string_view, Pooled>> sides;
  for (const Entry* entry : entries_of(comparison)) {
    sides.emplace_back(comparison.figures.sides[entry->side].name, entry->cohort.pooled(total, goal.metric));
    const Pooled& figure = sides.back().second;
    if (figure.measured()) continue;
    return fmt::format("{}: not known, since {}.", goal.title,
                       figure.row != nullptr ? figure.row->reading.reason() : "there is no count of work");
  }
  std::ranges::stable_sort(sides, {}, [&](const auto& side) {
    return goal.more_is_better ? -side.second.estimate.value : side.second.estimate.value;
  });
  const Pooled& best = sides.front().second;
  std::vector<std::string_view> tied{sides.front().first};
  for (const auto& [name, figure] : std::span(sides).subspan(1)) {
    const bool repeated = best.used.size() > 1 && figure.used.size() > 1;
    if (!repeated || standing(best, figure, 1) != (goal.more_is_better ? Standing::below : Standing::above))
      tied.push_back(name);
  }
  if (tied.size() == 1)
    return fmt::format("{}: {} ({}).", goal.title, tied.front(), profile_figure(best).text);
  return fmt::format("{}: no clear difference between {}.", goal.title, fmt::join(tied, " and "));
}

Text margin_of(const Pooled& figure) {
  if (figure.used.size() < 2 || !(figure.estimate.value > 0)) return {};
  return {percent_text(*figure.estimate.high / figure.estimate.value - 1), Tone::faint};
}

}  // namespace

bool varies_procs(const ProfileComparison& comparison) {
  return comparison.figures.matches.size() == 1 && comparison.figures.sides.size() > 1 &&
         std::ranges::all_of(comparison.figures.sides, [&](const Side& side) {
           const Profile& profile = *comparison.sources.at(side.measurements.front().run).profile;
           return profile.sampling.contains(procs_fact) && profile.label == side.name;
         });
}

std::vector<std::string> best_procs(const ProfileComparison& comparison) {
  std::vector<std::string> sentences;
  if (!varies_procs(comparison)) return sentences;
  for (const Goal& goal : goals) sentences.push_back(best_for(comparison, goal));
  return sentences;
}

void add_procs(Document& document, const ProfileComparison& comparison) {
  Grid work{
      {{"side", Column::words}, {"units a second"}, {"±"}, {"CPU time a unit"}, {"±"}, {"switches a unit"}},
      {}};
  Grid delays{{{"p99 of a delay", Column::words}}, {}};
  for (const std::string_view layer : kLayerNames) delays.columns.emplace_back(std::string(layer));
  for (const Entry* entry : entries_of(comparison)) {
    const std::string& name = comparison.figures.sides[entry->side].name;
    const Pooled rate = entry->cohort.pooled(total, metrics::ops_per_second.name);
    const Pooled cpu = entry->cohort.pooled(total, metrics::cpu_ns_per_op.name);
    work.rows.push_back({name, profile_figure(rate), margin_of(rate), profile_figure(cpu), margin_of(cpu),
                         profile_figure(entry->cohort.pooled(total, metrics::switches_per_op.name))});
    delays.rows.push_back({name});
    for (const std::string_view layer : kLayerNames) {
      const Pooled p99 = entry->cohort.pooled(total, p99_metric(layer));
      delays.rows.back().push_back(p99.value() == 0.0 ? Text() : profile_figure(p99));
    }
  }
  document.emplace_back(Heading{"Which is best"});
  for (const std::string& sentence : best_procs(comparison))
    document.emplace_back(Text(sentence, Tone::strong));
  for (Grid* grid : {&work, &delays}) {
    if (tidied(*grid).columns.size() > 1) document.emplace_back(std::move(*grid));
  }
}

}  // namespace results
