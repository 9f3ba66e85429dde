// Summaries of samples. Each function throws std::domain_error when given none.
#pragma once

#include <optional>
#include <span>

namespace results {

double mean(std::span<const double> values);
double median(std::span<const double> values);

// Of a sample, so divided by n - 1; 0 for one value.
double standard_deviation(std::span<const double> values);

// Interpolates linearly between ranks: 0 gives the least value and 1 the greatest.
double quantile(std::span<const double> values, double q);

// Leaves out floor(n * share_each_end) values at each end, but never all of them.
double trimmed_mean(std::span<const double> values, double share_each_end);

// A value and its 95% interval, which one sample cannot give.
struct Estimate {
  double value = 0;
  std::optional<double> low;
  std::optional<double> high;

  bool operator==(const Estimate&) const = default;
};

// The mean, with Student's interval.
Estimate mean_estimate(std::span<const double> values);

// The trimmed mean, with Yuen's interval.
Estimate trimmed_estimate(std::span<const double> values, double share_each_end);

// The standard errors on each side of a 95% interval, from Student's distribution.
double critical_t(double degrees_of_freedom);

}  // namespace results
