// A measurement's cost by function, as figures. docs/functions.md says what they mean.
#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "results/model/cohort.hpp"
#include "results/model/stacks.hpp"

namespace results {

inline constexpr std::array function_metrics{metrics::instructions, metrics::locked_ops, metrics::cycles,
                                             metrics::ns};

// "cum_" and the metric's name: that of a function with its callees.
std::string cumulative_name(const Metric& metric);

// The sum of some calls of one phase.
struct Cost {
  std::vector<double> instructions;
  std::vector<double> locked_ops;
  std::vector<double> samples;

  Cost& operator+=(const Cost& other);
};

struct FunctionCost {
  std::string_view phase;
  std::string_view function;
  Cost own;
  Cost cumulative;
};

class Breakdown {
 public:
  struct Node {
    const FunctionCall* call = nullptr;  // for its names
    std::optional<std::size_t> caller;
    std::vector<std::size_t> callees{};  // the heaviest first
    std::map<std::string_view, double> locked_at{};
    Cost own{};
    Cost cumulative{};
  };

  struct Part {
    std::string_view phase;
    std::vector<std::size_t> roots{};  // the heaviest first
    Cost cost{};
    std::map<std::string_view, Pooled> figures{};  // the phase's own, by metric
  };

  // The runs of a cohort are pooled. It refers to their rows.
  explicit Breakdown(const Cohort& cohort);
  explicit Breakdown(const Measurement& measurement) : Breakdown(Cohort{{measurement}, false, {}}) {}

  [[nodiscard]] bool empty() const { return nodes_.empty(); }
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }  // callers before their callees
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] const Part& part(std::string_view phase) const;

  // Each function once in each phase. The heaviest own code comes first.
  [[nodiscard]] std::vector<FunctionCost> functions() const;

  // Whether any function has a value.
  [[nodiscard]] bool has(const Metric& metric) const;
  // Cycles or else ns, if functions have either.
  [[nodiscard]] std::optional<Metric> time_metric() const;

  // A time is the phase's, shared out by the samples. It is 0 where none fell, with an interval from there.
  [[nodiscard]] std::optional<Estimate> estimate(std::string_view phase, const Metric& metric,
                                                 const Cost& cost) const;
  // The same without its interval, and 0 if there is none.
  [[nodiscard]] double value(std::string_view phase, const Metric& metric, const Cost& cost) const;
  [[nodiscard]] Reading reading(std::string_view phase, const Metric& metric, const Cost& cost) const;

  // Down to a node, the outermost first.
  [[nodiscard]] std::vector<Frame> frames_of(std::size_t node) const;

 private:
  void add_runs(const Cohort& cohort);
  void add_up(const Cohort& cohort);

  std::vector<Node> nodes_;
  std::vector<Part> parts_;
  std::size_t stretches_ = 0;
};

// A function's own code in one phase.
struct HeavyFunction {
  std::string_view function;
  std::optional<Estimate> ns, cycles, instructions, locked_ops;
};

// At most `most`, by time where there is one and else by instructions.
std::vector<HeavyFunction> heaviest_functions(const Measurement& measurement, std::string_view phase,
                                              std::size_t most);

}  // namespace results
