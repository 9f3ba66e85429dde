// Repeats of one measurement, pooled, and how one pooled figure stands to another.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "results/model/meanings.hpp"
#include "results/model/measurement.hpp"
#include "results/model/statistics.hpp"

namespace results {

// One figure over the runs of a cohort. One run keeps its own interval; several give one across runs.
struct Pooled {
  const Row* row = nullptr;      // speaks for all in status, reason, method and unit; null if no run has it
  std::vector<const Row*> used;  // those with a value; the disturbed ones only if no other has one
  const Change* meaning = nullptr;  // the newest that any run has
  struct {
    std::size_t disturbed = 0;
    std::size_t without_value = 0;
    std::size_t older = 0;  // with an earlier meaning
  } left_out;
  Estimate estimate;
  double error = 0;    // the standard error, if there is an interval
  double freedom = 0;  // and its degrees of freedom

  [[nodiscard]] bool measured() const { return !used.empty(); }
  [[nodiscard]] bool exact() const { return estimate.low && error == 0; }
  [[nodiscard]] std::optional<double> value() const {
    return measured() ? std::optional(estimate.value) : std::nullopt;
  }
};

// The measurements of one workload, runtime version, architecture and label, one from each run.
struct Cohort {
  std::vector<Measurement> members;
  bool mixed_models = false;
  std::string title;  // given by a comparison

  [[nodiscard]] const Row& about() const { return members.front().about(); }
  [[nodiscard]] Pooled pooled(std::string_view phase, std::string_view metric) const;

  // The phase and metric of every row, in the order in which they first appear.
  [[nodiscard]] std::vector<std::pair<std::string_view, std::string_view>> figures() const;
};

enum class Models { apart, pooled };
std::vector<Cohort> cohorts_of(Measurements measurements, Models models);

// Whether every run of both was on the same CPU model.
bool same_model(const Cohort& a, const Cohort& b);

// The method of rows whose sides took turns, with one run_id for each round. Such figures are set against
// each other round by round, which takes the machine's drift out of their ratio.
inline constexpr std::string_view in_turns = "in-turns";

// How `other` stands to `factor` times `base`, with 95% confidence.
enum class Standing { below, level, above, unclear };
Standing standing(const Pooled& base, const Pooled& other, double factor);

// Whether both have a value, with the same meaning and for the same unit of work.
bool comparable(const Pooled& base, const Pooled& other);

// other / base, with Fieller's interval, which a base that may be 0 does not have.
std::optional<Estimate> ratio_of(const Pooled& base, const Pooled& other);

}  // namespace results
