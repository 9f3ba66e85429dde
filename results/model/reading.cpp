#include "results/model/reading.hpp"

#include <stdexcept>
#include <utility>

namespace results {

Reading::Reading(Status status, std::string_view reason) : status_(status), reason_(reason) {
  if (reason.empty()) throw std::logic_error("a figure that is not ok needs a reason");
}

Reading Reading::measured(const Metric& metric, const Estimate& estimate, std::vector<double> samples) {
  if (metric.is_time() ? !(estimate.low.value_or(estimate.value) > 0) : !(estimate.value >= 0)) {
    return unresolved("it could not be told from zero");
  }
  Reading reading;
  reading.estimate_ = estimate;
  reading.samples_ = std::move(samples);
  return reading;
}

Reading Reading::disturbed(std::string_view reason) const {
  if (status_ != Status::ok) return *this;
  Reading reading(Status::disturbed, reason);
  reading.estimate_ = estimate_;
  reading.samples_ = samples_;
  return reading;
}

}  // namespace results
