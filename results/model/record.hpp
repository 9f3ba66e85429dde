// The records that a run produces. docs/results.md describes their stored form.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "results/model/calls.hpp"
#include "results/model/reading.hpp"

namespace results {

// The version of the stored form. It rises only when an older reader would misread a file.
constexpr int schema = 1;

// `share` of the waits took at most `ns`.
struct Percentile {
  double share = 0;
  double ns = 0;

  bool operator==(const Percentile&) const = default;
};

// What a file held in a row whose status allows no such value. It is kept, and nothing uses it.
struct Withdrawn {
  Estimate estimate;
  std::vector<double> samples;

  bool operator==(const Withdrawn&) const = default;
};

// One figure. The members up to `metric` are never empty, and together identify it.
struct Row {
  std::string run_id;
  std::string label;
  std::string arch;
  std::string cpu_model;
  std::string runtime;
  std::string runtime_version;
  std::string scenario;
  std::uint64_t goroutines = 0;
  std::uint64_t procs = 0;
  std::uint64_t buffer = 0;
  std::uint64_t working_set = 0;  // bytes
  std::string phase;
  std::string metric;
  Reading reading = Reading::unavailable("it was not measured");
  std::string per;
  std::string method;

  // Only JSON stores the rest.
  std::optional<double> quiet_floor = {};     // on a total: the floor that this measurement itself saw
  std::vector<Percentile> distribution = {};  // on p50_ns: the latencies, in rising order
  std::optional<Withdrawn> withdrawn = {};
  FunctionCalls calls = {};  // on the total's instructions: the whole measurement by function

  bool operator==(const Row&) const = default;
};

// What is needed to judge a figure. A fact that is not known is left out.
using Fact = std::variant<bool, double, std::string>;
using Facts = std::map<std::string, Fact>;

struct Run {
  Facts tool;
  Facts machine;
  bool complete = true;
  std::vector<Row> rows;

  bool operator==(const Run&) const = default;
};

}  // namespace results
