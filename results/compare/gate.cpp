// A gate fails only on proof, and passes only on proof. Whatever lies between is undecided.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "results/compare/compare.hpp"
#include "results/model/function_changes.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

// Quiet floors of one CPU model agree to about 0.5%.
constexpr double floor_tolerance = 0.02;

// Two runs on cores that share a cache give values of transfer_ns up to twice apart.
constexpr double distance_tolerance = 2.5;

// A part is blamed only if it explains this much of the total's rise.
constexpr double least_blame = 0.25;

std::string movement_text(const Contrast& contrast, std::string_view metric) {
  const auto text = contrast.base.exact() && contrast.other.exact() ? count_text : figure_text;
  return fmt::format("{} to {} {}", text(contrast.base.estimate.value), text(contrast.other.estimate.value),
                     metric);
}

// +6.0% (+5.6% to +6.4%), from 300.0 to 318.0 cycles
std::string change_text(const Contrast& total, std::string_view metric) {
  const auto signed_text = [](double ratio) { return fmt::format("{:+.1f}%", (ratio - 1) * 100); };
  std::string text = "from " + movement_text(total, metric);
  if (!total.ratio) return text;
  text += ", " + signed_text(total.ratio->value);
  if (total.ratio->low == total.ratio->high) return text;
  return text + fmt::format(" (95% interval {} to {})", signed_text(*total.ratio->low),
                            signed_text(*total.ratio->high));
}

// "; schedule moved most, from 100.0 to 124.0 cycles", or nothing for a figure that has no parts.
std::string blame_text(const Match& match, const Entry& entry, const Contrast& total) {
  std::string text;
  std::string counts;
  double most = least_blame * (total.other.estimate.value - total.base.estimate.value);
  const auto weigh = [&](std::string_view name, std::string_view phase, std::string_view metric) {
    const Contrast part(match, entry, phase, metric);
    if (text.empty() && part.other.measured()) text = "; no one part stands out";
    if (standing(part.base, part.other, 1) != Standing::above) return;
    const double rise = part.other.estimate.value - part.base.estimate.value;
    if (metric_named(metric).unit != metric_named(match.metric).unit) {
      counts += fmt::format("; {} grew from {}", name, movement_text(part, metric));
    } else if (rise > most) {
      most = rise;
      text = fmt::format("; {} moved most, from {}", name, movement_text(part, metric));
    }
  };
  for (const PhaseInfo& phase : kParts) weigh(phase.name, phase.name, judged_metric(match, phase.name));
  for (const Metric& metric : metrics::all) {
    if (metric.topic == Topic::wait && match.metric == metrics::p50_ns.name)
      weigh(metric.title, name_of(kTotal), metric.name);
  }
  return text + counts;
}

std::optional<double> quiet_floor(const Measurement& measurement) {
  for (const Row* row : measurement.rows) {
    if (row->quiet_floor) return row->quiet_floor;
  }
  // The first release stored one floor for a whole run.
  const Run& run = *measurement.run;
  return is_older(run, "0.2.0") ? fact_number(run.machine, "quiet_floor") : std::nullopt;
}

// The mean over the runs that gave the figure, if they recorded one.
std::optional<double> quiet_floor(const Cohort& cohort, const Pooled& figure) {
  std::vector<double> floors;
  auto next = figure.used.begin();
  for (const Measurement& one : cohort.members) {
    if (next == figure.used.end() || one.find((*next)->phase, (*next)->metric) != *next) continue;
    ++next;
    if (const auto floor = quiet_floor(one); floor > 0.0) floors.push_back(*floor);
  }
  return floors.empty() ? std::nullopt : std::optional(mean(floors));
}

// The row that says why a side has no sound figure, if there is one.
const Row* excuse(const Cohort& cohort, const Pooled& figure) {
  if (figure.row == nullptr) return cohort.members.front().failure();
  return figure.row->reading.status() != Status::ok ? figure.row : nullptr;
}

class Judge {
 public:
  explicit Judge(const Comparison& comparison, double limit) : comparison_(comparison), gate_{limit, 0, {}} {}

  Gate gate() && {
    for (const Match& match : comparison_.matches) {
      for (std::size_t side = 0; side < comparison_.sides.size(); ++side) {
        if (side == match.first.side) continue;
        const Entry* entry = match.of_side(side);
        entry != nullptr ? judge(match, *entry) : missing(match.first.cohort, "missing from " + name(side));
      }
    }
    for (const Entry& entry : comparison_.unmatched) missing(entry.cohort, "only in " + name(entry.side));
    if (gate_.findings.empty()) check_complete();
    if (totals_ == 0) {
      throw std::invalid_argument(fmt::format("there is no total in {} to gate on; choose another --metric",
                                              comparison_.matches.front().metric));
    }
    std::stable_partition(gate_.findings.begin(), gate_.findings.end(),
                          [](const Finding& one) { return one.regression; });
    return std::move(gate_);
  }

 private:
  [[nodiscard]] std::string name(std::size_t side) const { return printable(comparison_.sides[side].name); }

  void missing(const Cohort& cohort, const std::string& cause) {
    gate_.findings.push_back({false, fmt::format("{}: {}", cohort.title, cause)});
  }

  // Runs that stopped early may all lack the same totals. One whole run shows what a side should have.
  void check_complete() {
    for (const Side& side : comparison_.sides) {
      const auto& all = side.measurements;
      if (std::any_of(all.begin(), all.end(), [](const Measurement& one) { return one.run->complete; }))
        continue;
      gate_.findings.push_back({false, fmt::format("every run of {} stopped early, so totals may be missing",
                                                   printable(side.name))});
    }
  }

  // Why the two totals cannot be set against each other, if so.
  [[nodiscard]] std::string obstacle(const Entry& base, const Entry& entry, const Contrast& total) const {
    if (const Change* change = change_between(total.base.meaning, total.other.meaning)) {
      return fmt::format("cannot judge old against new: since gmpbench {}, {}; measure {} again",
                         change->release, change->what,
                         name((change == total.other.meaning ? base : entry).side));
    }
    for (const auto& [figure, side] : {std::pair(&total.base, &base), std::pair(&total.other, &entry)}) {
      if (const Row* row = excuse(side->cohort, *figure)) {
        return fmt::format("the total is {} in {}: {}", name_of(row->reading.status()), name(side->side),
                           printable(row->reading.reason()));
      }
      if (!figure->measured()) return fmt::format("the total is missing from {}", name(side->side));
      if (!figure->estimate.low)
        return fmt::format("the total in {} has no interval; measure for longer", name(side->side));
    }
    if (const Row* row = shared_row(total)) {
      return fmt::format("run {} is on both sides, and cannot judge itself", printable(row->run_id));
    }
    if (comparable(total.base, total.other)) return "";
    return printable(fmt::format("one total is per {} and the other per {}", per_title(total.base.row->per),
                                 per_title(total.other.row->per)));
  }

  void judge(const Match& match, const Entry& entry) {
    // Counts stand in for missing times in the table, but a gate takes them only when asked to.
    const bool stand_in = !comparison_.metric_chosen && !is_time(match.metric);
    const Entry& base = match.base_of(entry);
    const Contrast total(match, entry, name_of(kTotal), stand_in ? metrics::ns.name : match.metric);
    // A chosen metric that this scenario never has, such as late_ns without a timer.
    if (comparison_.metric_chosen && total.base.row == nullptr && total.other.row == nullptr &&
        excuse(base.cohort, total.base) == nullptr && excuse(entry.cohort, total.other) == nullptr)
      return;
    ++totals_;
    const auto find = [&](bool regression, const std::string& text) {
      const std::string against = match.against == Against::first ? "" : " against " + name(base.side);
      gate_.findings.push_back(
          {regression, fmt::format("{}, in {}{}: {}", entry.cohort.title, name(entry.side), against, text)});
    };
    if (const std::string cause = obstacle(base, entry, total); !cause.empty()) {
      return find(false, cause + (stand_in ? "; try --metric instructions" : ""));
    }

    if (distances_differ(match, entry)) {
      return find(false,
                  "its CPUs were at another distance than the base's, as transfer_ns shows; measure both in "
                  "one run, or again");
    }

    const Standing place = standing(total.base, total.other, 1 + gate_.limit);
    const auto gap = floor_gap(match, entry, total);
    // A busier machine explains a slower side, but a quieter one does not.
    if (place == Standing::above && gap.value_or(0) <= 0) {
      find(true,
           fmt::format("{}, {}{}{}", total.verdict, change_text(total, match.metric),
                       blame_text(match, entry, total), moved_functions_text(base.cohort, entry.cohort)));
    } else if (gap) {
      find(false,
           fmt::format("the quiet floors differ by {}, so {} had a busy neighbour throughout; measure again",
                       percent_text(std::abs(*gap)), name(*gap > 0 ? entry.side : base.side)));
    } else if (place == Standing::unclear) {
      find(false, fmt::format("undecided, {}; measure for longer, or pool more runs",
                              change_text(total, match.metric)));
    } else {
      ++gate_.passed;
    }
  }

  const Comparison& comparison_;
  Gate gate_;
  std::size_t totals_ = 0;
};

void refuse_other_models(const Match& match) {
  const Row& base = match.first.cohort.about();
  const auto check = [&base](const Cohort& cohort) {
    for (const Measurement& one : cohort.members) {
      if (one.about().cpu_model == base.cpu_model && one.about().arch == base.arch) continue;
      throw std::invalid_argument(printable(
          fmt::format("cannot gate across different CPU models, {} ({}) and {} ({}): a difference may be the "
                      "machine's. Measure both "
                      "on one machine, or name what to gate on with --metric ns, cycles or instructions",
                      base.cpu_model, base.arch, one.about().cpu_model, one.about().arch)));
    }
  };
  check(match.first.cohort);
  for (const Entry& entry : match.others) check(entry.cohort);
}

}  // namespace

const Row* shared_row(const Contrast& contrast) {
  const auto key = [](const Row* row) {
    return std::tuple(std::string_view(row->run_id), std::string_view(row->label),
                      std::string_view(row->runtime_version), std::string_view(row->arch),
                      row->reading.value());
  };
  std::set<decltype(key(nullptr))> keys;
  for (const Row* row : contrast.base.used) keys.insert(key(row));
  for (const Row* row : contrast.other.used) {
    if (keys.contains(key(row))) return row;
  }
  return nullptr;
}

std::optional<double> floor_gap(const Match& match, const Entry& entry, const Contrast& total) {
  const Cohort& base_cohort = match.base_of(entry).cohort;
  if (!same_model(base_cohort, entry.cohort) || !metric_named(match.metric).takes_time()) return {};
  const auto base = quiet_floor(base_cohort, total.base);
  const auto other = quiet_floor(entry.cohort, total.other);
  if (!base || !other || std::abs(*other / *base - 1) <= floor_tolerance) return {};
  return *other / *base - 1;
}

bool distances_differ(const Match& match, const Entry& entry) {
  const Cohort& base = match.base_of(entry).cohort;
  const Metric metric = metric_named(match.metric);
  if (!same_model(base, entry.cohort) || !metric.takes_time() || metric == metrics::transfer_ns) return false;
  const auto before = base.pooled(name_of(kTotal), metrics::transfer_ns.name).value();
  const auto after = entry.cohort.pooled(name_of(kTotal), metrics::transfer_ns.name).value();
  return before && after && std::max(*before, *after) > distance_tolerance * std::min(*before, *after);
}

Gate gate_of(const Comparison& comparison, double limit) {
  std::vector<bool> matched(comparison.sides.size());
  for (const Match& match : comparison.matches) {
    if (!comparison.metric_chosen) refuse_other_models(match);
    matched[match.first.side] = true;
    for (const Entry& entry : match.others) matched[entry.side] = true;
  }
  if (const auto lone = std::find(matched.begin(), matched.end(), false); lone != matched.end()) {
    throw std::invalid_argument(fmt::format(
        "{} has nothing in common with {}, so it cannot be gated",
        comparison.sides[lone - matched.begin()].name,
        comparison.against == Against::first ? comparison.sides.front().name : "the other sides"));
  }
  return Judge(comparison, limit).gate();
}

}  // namespace results
