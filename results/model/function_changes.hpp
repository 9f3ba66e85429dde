// Which functions changed between two measurements, and which of them answers for it.
#pragma once

#include <string>
#include <vector>

#include "results/model/breakdown.hpp"

namespace results {

struct CountChange {
  double instructions = 0;
  double locked_ops = 0;

  // In instructions, for ranking only.
  [[nodiscard]] double weight() const;
  CountChange& operator+=(const CountChange& other);
};

struct FunctionChange {
  // Over all phases, by metric. A metric that the side lacks is absent.
  struct Figures {
    std::map<std::string_view, Estimate> own;
    std::map<std::string_view, Estimate> cumulative;
    bool runs = false;  // stepping saw it
  };

  std::string_view function;
  Figures base;
  Figures other;

  // The change in its own code, and the whole cost of the calls that it began or ceased to make. Over all
  // functions this adds up to the change in the total.
  CountChange charged;
  bool counts_moved = false;  // by more than a path that never repeats explains
  bool time_moved = false;    // of its own code
};

struct FunctionChanges {
  std::vector<FunctionChange> ranked;  // by the counts that moved, then by the times; then all the rest
  std::optional<Metric> time;          // the one that both sides can be compared in
  bool counted = false;                // whether both sides have counts
};

// Empty unless both have a cost by function, for the same unit of work.
FunctionChanges function_changes(const Cohort& base, const Cohort& other);

// other - base
std::optional<Estimate> change_in(const std::map<std::string_view, Estimate>& base,
                                  const std::map<std::string_view, Estimate>& other, const Metric& metric);

// For a gate: "; by function: runtime.wakep (+122 instructions, +5 locked)", or nothing.
std::string moved_functions_text(const Cohort& base, const Cohort& other);

// +16.125, or 0
std::string signed_count_text(double change);

}  // namespace results
