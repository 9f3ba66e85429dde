// The measurements of several sides, lined up. docs/compare.md has the rules.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/model/cohort.hpp"

namespace results {

// A file or a label. Like everything here, it refers to the runs that it was made from.
struct Side {
  std::string name;
  std::vector<Measurement> measurements;
};

std::vector<const Run*> runs_of(const Side& side);

// One side's cohort.
struct Entry {
  std::size_t side = 0;
  Cohort cohort;
};

enum class Against { first, previous };

// One side's cohort, and its counterpart on each later side that has one.
struct Match {
  Entry first;
  std::vector<Entry> others;
  std::string metric;  // the one that is judged
  Against against = Against::first;

  [[nodiscard]] const Entry* of_side(std::size_t side) const;

  // What one of `others` is set against.
  [[nodiscard]] const Entry& base_of(const Entry& entry) const;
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

// A headline, then the first `most` findings.
std::vector<std::string> gate_lines(const Gate& gate, std::size_t most);

struct Comparison {
  std::vector<Side> sides;
  std::vector<Side> bystanders;  // measured along with the sides, but on other runtimes
  std::vector<Match> matches;
  std::vector<Entry> unmatched;
  bool metric_chosen = false;
  Against against = Against::first;
  std::vector<std::string> differences;  // what else differs between the sides, a sentence each
  std::optional<Gate> gate;
};

// One figure of a side against the base's.
struct Contrast {
  Contrast(const Cohort& base_cohort, const Cohort& cohort, std::string_view phase, std::string_view metric);
  Contrast(const Match& match, const Entry& entry, std::string_view phase, std::string_view metric)
      : Contrast(match.base_of(entry).cohort, entry.cohort, phase, metric) {}

  Pooled base;
  Pooled other;
  std::optional<Estimate> ratio;
  std::string_view verdict;
};

// The metric that judges this phase. For a time, that is its stamps if every side has them, as in the table
// of one run. Else it is the match's own or, for a phase that is too short to sample, its instructions.
std::string_view judged_metric(const Match& match, std::string_view phase);

}  // namespace results
