// Rows gathered by what they measure, and the names that people see for them.
#pragma once

#include <compare>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/model/phases.hpp"
#include "results/model/record.hpp"

namespace results {

// What ran, whatever ran it. This and the types below refer to the rows that they were made from.
struct Workload {
  explicit Workload(const Row& row)
      : scenario(row.scenario),
        goroutines(row.goroutines),
        procs(row.procs),
        buffer(row.buffer),
        working_set(row.working_set) {}

  std::string_view scenario;
  std::uint64_t goroutines;
  std::uint64_t procs;
  std::uint64_t buffer;
  std::uint64_t working_set;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the 0 that the result is compared with
  auto operator<=>(const Workload&) const = default;
};

// The rows of one workload on one runtime in one run.
struct Measurement {
  const Run* run;
  std::vector<const Row*> rows;

  // Any of the rows: they agree in every column before `phase`.
  [[nodiscard]] const Row& about() const { return *rows.front(); }
  [[nodiscard]] const Row* find(std::string_view phase, std::string_view metric) const;
  [[nodiscard]] std::optional<double> value(std::string_view phase, std::string_view metric) const;
  [[nodiscard]] std::string_view per() const;
  [[nodiscard]] bool emulated() const;

  // The row that says why the workload was not timed at all, as when its worker failed; else null.
  [[nodiscard]] const Row* failure() const;
};

using Measurements = std::span<const Measurement>;

// A run that was given twice, whole or in part, is still one run. Throws std::invalid_argument if the copies
// disagree.
std::vector<Run> without_copies(std::vector<Run> runs);

// In the order in which they first appear, as are the groups below.
std::vector<Measurement> measurements_of(std::span<const Run> runs);
std::vector<Measurement> measurements_of(const Run& run);
std::vector<std::vector<Measurement>> by_workload(Measurements measurements);

// What tells each measurement from the others of its workload: runtime, architecture, label and, as a last
// resort, the run. Empty where all ran alike.
std::vector<std::string> variant_names(Measurements measurements);

std::string phase_title(std::string_view phase);  // g → g0
std::string runtime_title(const Row& row);        // gmp (models Go 1.26)
std::string workload_title(const Row& row);       // chan-buffered, 4 goroutines on 1 P, buffer 10
std::string sizes_title(const Row& row);          // 4 G, buffer 10
std::string per_title(std::string_view per);      // round trip

// A time is in nanoseconds or cycles; a counter is a perf: metric.
bool is_time(std::string_view metric);
bool is_counter(std::string_view metric);

// Empty if it is missing.
std::string fact_text(const Facts& facts, const std::string& name);
std::optional<double> fact_number(const Facts& facts, const std::string& name);

}  // namespace results
