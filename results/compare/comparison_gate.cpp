// A gate fails only on proof, and passes only on proof. Whatever lies between is undecided.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "results/compare/comparison.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

// Quiet floors of one CPU model agree to about 0.5%.
constexpr double floor_tolerance = 0.02;

std::string limit_text(double limit) { return fmt::format("{:g}%", limit * 100); }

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

std::string moved_phase(const Match& match, const Cohort& cohort) {
  std::string text = "no one phase stands out";
  double most = 0;
  for (const PhaseInfo& info : kParts) {
    const std::string_view phase = info.name;
    const Contrast part(match, cohort, phase, match.metric);
    const double rise = part.other.estimate.value - part.base.estimate.value;
    if (standing(part.base, part.other, 1) != Standing::above || rise <= most) continue;
    most = rise;
    text = fmt::format("{} moved most, from {}", phase, movement_text(part, match.metric));
  }
  return text;
}

// The mean over the runs that gave the figure, if they recorded one.
std::optional<double> quiet_floor(const Cohort& cohort, const Pooled& figure) {
  std::vector<double> floors;
  auto next = figure.used.begin();
  for (const Measurement& one : cohort.members) {
    if (next == figure.used.end() || one.find((*next)->phase, (*next)->metric) != *next) continue;
    ++next;
    if (const auto floor = fact_number(one.run->machine, "quiet_floor"); floor > 0.0)
      floors.push_back(*floor);
  }
  return floors.empty() ? std::nullopt : std::optional(mean(floors));
}

class Judge {
 public:
  explicit Judge(const Comparison& comparison, double limit) : comparison_(comparison), gate_{limit, 0, {}} {}

  Gate gate() && {
    for (const Match& match : comparison_.matches) {
      for (std::size_t side = 1; side < comparison_.sides.size(); ++side) {
        const Entry* entry = match.of_side(side);
        entry != nullptr ? judge(match, *entry) : missing(match.base, "missing from " + name(side));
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

  // Runs that stopped early may all lack the same totals.
  void check_complete() {
    for (const Side& side : comparison_.sides) {
      if (!is_complete(side))
        gate_.findings.push_back(
            {false, fmt::format("a run of {} stopped early, so totals are missing", printable(side.name))});
    }
  }

  // Why the two totals cannot be set against each other, if so.
  [[nodiscard]] std::string obstacle(const Entry& entry, const Contrast& total) const {
    for (const auto& [figure, side] :
         {std::pair(&total.base, std::size_t{0}), std::pair(&total.other, entry.side)}) {
      const Row* row = figure->row;
      if (row != nullptr && row->reading.status() != Status::ok) {
        return fmt::format("the total is {} in {}{}{}", name_of(row->reading.status()), name(side),
                           row->reading.reason().empty() ? "" : ": ", printable(row->reading.reason()));
      }
      if (!figure->measured()) return fmt::format("the total is missing from {}", name(side));
      if (!figure->estimate.low)
        return fmt::format("the total in {} has no interval; measure for longer", name(side));
    }
    if (comparable(total.base, total.other)) return "";
    return printable(fmt::format("one total is per {} and the other per {}", per_title(total.base.row->per),
                                 per_title(total.other.row->per)));
  }

  void judge(const Match& match, const Entry& entry) {
    // Counts stand in for missing times in the table, but a gate takes them only when asked to.
    const bool stand_in = !comparison_.metric_chosen && !is_time(match.metric);
    const Contrast total(match, entry.cohort, "total", stand_in ? "ns" : match.metric);
    // A chosen metric that this scenario never has, such as late_ns without a timer.
    if (comparison_.metric_chosen && total.base.row == nullptr && total.other.row == nullptr) return;
    ++totals_;
    const auto find = [&](bool regression, const std::string& text) {
      gate_.findings.push_back(
          {regression, fmt::format("{}, in {}: {}", entry.cohort.title, name(entry.side), text)});
    };
    if (const std::string cause = obstacle(entry, total); !cause.empty()) {
      return find(false, cause + (stand_in ? "; try --metric instructions" : ""));
    }

    const Standing place = standing(total.base, total.other, 1 + gate_.limit);
    const auto gap = floor_gap(match, entry.cohort, total);
    // A busier machine explains a slower side, but a quieter one does not.
    if (place == Standing::above && gap.value_or(0) <= 0) {
      find(true, fmt::format("{}, {}; {}", total.verdict, change_text(total, match.metric),
                             moved_phase(match, entry.cohort)));
    } else if (gap) {
      find(false,
           fmt::format("the quiet floors differ by {}, so {} had a busy neighbour throughout; measure again",
                       percent_text(std::abs(*gap)), name(*gap > 0 ? entry.side : 0)));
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
  const Row& base = match.base.about();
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
  check(match.base);
  for (const Entry& entry : match.others) check(entry.cohort);
}

}  // namespace

std::optional<double> floor_gap(const Match& match, const Cohort& cohort, const Contrast& total) {
  if (!same_model(match.base, cohort) || !(is_time(match.metric) || match.metric.ends_with("cycles")))
    return {};
  const auto base = quiet_floor(match.base, total.base);
  const auto other = quiet_floor(cohort, total.other);
  if (!base || !other || std::abs(*other / *base - 1) <= floor_tolerance) return {};
  return *other / *base - 1;
}

Gate gate_of(const Comparison& comparison, double limit) {
  std::vector<bool> matched(comparison.sides.size());
  for (const Match& match : comparison.matches) {
    if (!comparison.metric_chosen) refuse_other_models(match);
    for (const Entry& entry : match.others) matched[entry.side] = true;
  }
  if (const auto lone = std::find(matched.begin() + 1, matched.end(), false); lone != matched.end()) {
    throw std::invalid_argument(fmt::format("{} has nothing in common with {}, so it cannot be gated",
                                            comparison.sides[lone - matched.begin()].name,
                                            comparison.sides.front().name));
  }
  return Judge(comparison, limit).gate();
}

std::vector<std::string> gate_lines(const Gate& gate, std::size_t most) {
  const std::size_t regressions = std::count_if(gate.findings.begin(), gate.findings.end(),
                                                [](const Finding& one) { return one.regression; });
  const std::string totals = counted(gate.passed + gate.findings.size(), "total");
  const std::string limit = limit_text(gate.limit);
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

}  // namespace results
