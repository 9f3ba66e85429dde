// A row without the columns that its job and its run supply.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "results/model/calls.hpp"
#include "results/model/phases.hpp"
#include "results/model/record.hpp"

namespace probes {

using results::Metric;
using results::Phase;
using results::Reading;
using enum results::Phase;
using results::kPartCount;
namespace metrics = results::metrics;

struct Figure {
  // Cycles that come from timing a chain of adds say so in their method.
  Figure(Phase of_phase, const Metric& of_metric, std::string_view by_method, Reading result)
      : phase(of_phase),
        metric(of_metric.name),
        method(std::string(by_method) + (of_metric.unit == results::Unit::cycles ? "-estimated" : "")),
        reading(std::move(result)) {}

  Phase phase;
  std::string metric;
  std::string method;
  Reading reading;
  std::string_view per;                           // empty for the job's own unit of work
  std::vector<results::Percentile> distribution;  // of the latencies, on their median
  results::FunctionCalls calls;                   // on the total's instructions
};

using Figures = std::vector<Figure>;

inline void append(Figures& figures, const Figures& more) {
  figures.insert(figures.end(), more.begin(), more.end());
}

}  // namespace probes
