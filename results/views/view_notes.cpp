// The lines of text around the tables.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "results/model/groups.hpp"
#include "results/model/meanings.hpp"
#include "results/model/text.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

constexpr std::size_t most_machines = 8;
constexpr std::size_t most_reasons = 8;
constexpr std::size_t most_names = 3;

// Below this share of switches, the goroutines have in effect kept to one P.
constexpr double hardly_any = 0.01;

// What one reason applies to.
struct Gap {
  const Row* row;
  std::size_t measurement;
};

// Where in the tables a row belongs.
std::string kind_of(const Row& row) {
  const bool of_total = row.phase == name_of(kTotal);
  if (row.phase == name_of(kLrSave)) return row.phase;
  switch (metric_named(row.metric).topic) {
    case Topic::loop:
      return of_total ? "times" : "shares";
    case Topic::alone:
      return "times alone";
    case Topic::stepped:
      return "counts";
    case Topic::latency:
      return "latencies";
    case Topic::wait:
      return "parts of the wait";
    case Topic::counter:
      return row.metric + (of_total ? "" : " by phase");
    case Topic::beside:
    case Topic::program:
      break;
  }
  return row.metric;
}

// "perf:cycles, counts", leaving out a kind that another implies.
std::string kinds_text(const std::vector<Gap>& gaps) {
  auto kinds = distinct(gaps, [](const Gap& gap) { return kind_of(*gap.row); });
  const std::set<std::string> all(kinds.begin(), kinds.end());
  std::erase_if(kinds, [&](const std::string& kind) {
    if (kind == name_of(kLrSave)) return all.size() > 1;
    if (all.contains(kind.substr(0, kind.find(" by phase"))) && kind.ends_with(" by phase")) return true;
    return all.contains("times") && (kind == "shares" || kind == "times alone");
  });
  return kinds.size() <= most_names ? fmt::format("{}", fmt::join(kinds, ", ")) : "figures";
}

// A figure that no table has a cell for leaves no gap to explain.
bool is_shown(const Row& row, Detail detail) {
  const Metric metric = metric_named(row.metric);
  if (metric.topic == Topic::loop && phase_named(row.phase).too_short_to_sample) return false;
  return detail == Detail::full || metric == metrics::ns ||
         (row.phase == name_of(kTotal) && metric != metrics::unfiltered_ns);
}

// ", two Ps on a same-core pair", if all these measurements on two Ps had that kind.
std::string pair_text(Measurements measurements) {
  std::set<std::string> kinds;
  for (const Measurement& one : measurements) {
    if (one.about().procs == 2) kinds.insert(fact_text(one.run->machine, "cpu_pair"));
  }
  return kinds.size() == 1 && !kinds.begin()->empty() ? fmt::format(", two Ps on a {} pair", *kinds.begin())
                                                      : "";
}

// Each names its measurement, since nothing else will be said of it.
void add_failures(Document& document, Measurements measurements, const std::vector<std::string>& variants) {
  std::size_t failures = 0;
  for (std::size_t index = 0; index < measurements.size(); ++index) {
    const Row* row = measurements[index].failure();
    if (row == nullptr || ++failures > most_reasons) continue;
    const std::string name = measurements.size() == 1
                                 ? ""
                                 : fmt::format(" ({}, {}{}{})", row->scenario, sizes_title(*row),
                                               variants[index].empty() ? "" : ", ", variants[index]);
    document.emplace_back(
        Text(fmt::format("Not measured{}: {}", name, row->reading.reason()), Tone::warning));
  }
  if (failures > most_reasons) {
    document.emplace_back(Text(fmt::format("{} not made; --format json has the reasons.",
                                           counted(failures - most_reasons, "more measurement") +
                                               (failures - most_reasons == 1 ? " was" : " were")),
                               Tone::warning));
  }
}

// The names, if they are few and do not cover everything anyway.
template <typename NameOf>
std::string few_names(const std::vector<Gap>& gaps, std::size_t out_of, NameOf name_of_gap) {
  const auto names = distinct(gaps, name_of_gap);
  return names.size() <= most_names && names.size() < out_of ? fmt::format("{}", fmt::join(names, ", ")) : "";
}

}  // namespace

void add_machines(Document& document, Measurements measurements) {
  const auto machines = group_by(
      measurements, [](const Measurement& one) { return std::tie(one.about().arch, one.about().cpu_model); });
  for (const auto& machine : std::span(machines).first(std::min(machines.size(), most_machines))) {
    const Row& row = machine.front().about();
    std::string line = fmt::format("{}, {}", row.arch, row.cpu_model);
    const bool one_run = distinct(machine, [](const Measurement& one) { return one.run; }).size() == 1;
    if (machine.front().emulated()) {
      line += ", emulated";
    } else if (const auto hertz = fact_number(machine.front().run->machine, "core_hz"); hertz && one_run) {
      line += fmt::format(" at {:.2f} GHz", *hertz / 1e9);
    }
    line += pair_text(machine);
    const auto labels = distinct(machine, [](const Measurement& one) { return one.about().label; });
    if (labels.size() == 1 && row.label != row.cpu_model) line += ", label " + row.label;
    document.emplace_back(Text(line));
  }
  if (machines.size() > most_machines) {
    document.emplace_back(Text("and " + counted(machines.size() - most_machines, "more CPU")));
  }
}

void add_caveats(Document& document, Measurements measurements, std::string_view mark) {
  for (const std::string_view caveat :
       distinct(measurements, [](const Measurement& one) { return caveat_of(one.about()); })) {
    if (!caveat.empty()) document.emplace_back(Text(fmt::format("{}{}.", mark, caveat), Tone::warning));
  }
  const auto stayed = [](const Measurement& one) {
    // A stop of the world is no switch that could have crossed cores.
    return one.per() != "stop" &&
           one.value(name_of(kTotal), metrics::moved_share.name).value_or(1) < hardly_any;
  };
  if (std::any_of(measurements.begin(), measurements.end(), stayed)) {
    const bool all = std::all_of(measurements.begin(), measurements.end(), stayed);
    document.emplace_back(
        Text(fmt::format("{} stayed on one P. The scenario wakeup measures a switch that crosses cores.",
                         all ? "The goroutines" : "Where moved_share is under 1%, the goroutines"),
             Tone::warning));
  }
  std::set<const Change*> changes;
  for (const auto& group : by_workload(measurements)) {
    for (const Measurement& one : group) {
      changes.insert(
          change_between(meaning_of(group.front(), metrics::ns.name), meaning_of(one, metrics::ns.name)));
    }
  }
  changes.erase(nullptr);
  for (const Change* change : changes) {
    document.emplace_back(
        Text(fmt::format("Old and new have no ratio: since gmpbench {}, {}.", change->release, change->what),
             Tone::warning));
  }
}

void add_reasons(Document& document, Measurements measurements, Detail detail) {
  const std::vector<std::string> variants = variant_names(measurements);
  add_failures(document, measurements, variants);
  std::vector<Gap> gaps;
  for (std::size_t index = 0; index < measurements.size(); ++index) {
    const Row* failure = measurements[index].failure();
    for (const Row* row : measurements[index].rows) {
      if (failure != nullptr && row->reading.reason() == failure->reading.reason()) continue;
      if (row->reading.status() != Status::ok && is_shown(*row, detail)) gaps.push_back({row, index});
    }
  }
  auto groups = group_by(gaps, [](const Gap& gap) {
    return std::pair(gap.row->reading.status(), std::string_view(gap.row->reading.reason()));
  });
  std::stable_sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) {
    return a.front().row->reading.status() < b.front().row->reading.status();
  });

  const std::size_t variant_count = std::set(variants.begin(), variants.end()).size();
  const std::size_t scenario_count =
      distinct(measurements, [](const Measurement& one) { return one.about().scenario; }).size();
  for (const auto& group : std::span(groups).first(std::min(groups.size(), most_reasons))) {
    const Row& row = *group.front().row;
    std::vector<std::string> scope{
        few_names(group, scenario_count, [](const Gap& gap) { return gap.row->scenario; }),
        few_names(group, variant_count, [&](const Gap& gap) { return variants[gap.measurement]; })};
    std::erase(scope, "");
    std::string line(name_of(row.reading.status()));
    if (row.reading.status() == Status::unresolved) line.insert(0, "? ");
    if (row.reading.status() == Status::unavailable || row.reading.status() == Status::disturbed)
      line.insert(0, kinds_text(group) + " ");
    if (!scope.empty()) line += fmt::format(" ({})", fmt::join(scope, "; "));
    if (row.reading.status() == Status::disturbed) line.insert(0, "! ");
    line += ": " + row.reading.reason();
    document.emplace_back(
        Text(line, row.reading.status() == Status::disturbed ? Tone::warning : Tone::faint));
  }
  if (groups.size() > most_reasons) {
    document.emplace_back(
        Text(fmt::format("--format json has {}.", counted(groups.size() - most_reasons, "more reason")),
             Tone::faint));
  }
}

void add_completeness(Document& document, std::span<const Run> runs) {
  if (std::all_of(runs.begin(), runs.end(), [](const Run& run) { return run.rows.empty(); })) {
    document.emplace_back(Text("No measurements."));
  }
  const auto cut = std::count_if(runs.begin(), runs.end(), [](const Run& run) { return !run.complete; });
  if (cut == 0) return;
  document.emplace_back(
      Text(fmt::format("Incomplete: {} stopped early, and only finished measurements are shown.",
                       runs.size() == 1 ? "the run" : fmt::format("{} of {} runs", cut, runs.size())),
           Tone::warning));
}

}  // namespace results
