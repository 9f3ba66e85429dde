#include "results/model/reading.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace results {
namespace {

constexpr std::string_view near_zero = "it could not be told from zero";

bool is_figure(const Estimate& estimate) { return std::isfinite(estimate.value) && estimate.value >= 0; }

}  // namespace

Reading::Reading(Status status, std::string_view reason) : status_(status), reason_(reason) {
  if (reason.empty()) throw std::logic_error("a figure that is not ok needs a reason");
}

Reading Reading::measured(const Metric& metric, const Estimate& estimate, std::vector<double> samples) {
  if (!is_figure(estimate) || (metric.is_time() && !(estimate.low.value_or(estimate.value) > 0))) {
    return unresolved(near_zero);
  }
  Reading reading;
  reading.estimate_ = estimate;
  reading.samples_ = std::move(samples);
  return reading;
}

Reading Reading::disturbed(const Estimate& estimate, std::vector<double> samples, std::string_view reason) {
  if (!is_figure(estimate)) return unresolved(near_zero);
  Reading reading(Status::disturbed, reason);
  reading.estimate_ = estimate;
  reading.samples_ = std::move(samples);
  return reading;
}

Reading Reading::absent(Status status, std::string_view reason) {
  if (status == Status::ok || status == Status::disturbed)
    throw std::logic_error("this status needs a value");
  return {status, reason};
}

Reading Reading::disturbed(std::string_view reason) const {
  return status_ == Status::ok ? disturbed(*estimate_, samples_, reason) : *this;
}

}  // namespace results
