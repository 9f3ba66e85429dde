// Lines the measurements of several sides up against those of the first. docs/compare.md has the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/compare/cohort.hpp"

namespace results {

// A file or a label. Like everything here, it refers to the runs that it was made from.
struct Side {
  std::string name;
  std::vector<Measurement> measurements;
};

std::vector<Side> sides_by_label(std::span<const Run> runs);
std::vector<const Run*> runs_of(const Side& side);
bool is_complete(const Side& side);

// One side's cohort.
struct Entry {
  std::size_t side;
  Cohort cohort;
};

// A cohort of the base, and its counterpart on each side that has one.
struct Match {
  Cohort base;
  std::vector<Entry> others;
  std::string metric;  // the one that is judged

  [[nodiscard]] const Entry* of_side(std::size_t side) const;
};

// Something that keeps the gate from passing.
struct Finding {
  bool regression;  // else it could not be judged
  std::string text;
};

struct Gate {
  double limit;  // 0.03 for 3%
  std::size_t passed = 0;
  std::vector<Finding> findings;  // regressions first

  enum Outcome { pass, regression, undecided };
  [[nodiscard]] Outcome outcome() const {
    return findings.empty() ? pass : findings.front().regression ? regression : undecided;
  }
};

struct Comparison {
  std::vector<Side> sides;
  std::vector<Match> matches;
  std::vector<Entry> unmatched;  // the base's that no side has, and the others' that the base lacks
  bool metric_chosen = false;
  std::optional<Gate> gate;
};

// An empty `metric` leaves the choice to each match. These two throw std::invalid_argument where there is
// nothing to compare or to gate on.
Comparison compare(std::vector<Side> sides, std::string_view metric = {});
Gate gate_of(const Comparison& comparison, double limit);

// A headline, then the first `most` findings.
std::vector<std::string> gate_lines(const Gate& gate, std::size_t most);

// One figure of a side against the base's.
struct Contrast {
  Contrast(const Match& match, const Cohort& cohort, std::string_view phase, std::string_view metric);

  Pooled base;
  Pooled other;
  std::optional<Estimate> ratio;
  std::string_view verdict;
};

// How much higher the cohort's quiet floor is than the base's, where that is enough to bend the total.
std::optional<double> floor_gap(const Match& match, const Cohort& cohort, const Contrast& total);

// What differs between the sides and bears on their figures, a sentence each.
std::vector<std::string> differences_of(const Comparison& comparison);

}  // namespace results
