#include "results/model/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace results {
namespace {

void require_samples(std::span<const double> values) {
  if (values.empty()) throw std::domain_error("there are no samples to summarise");
}

std::vector<double> sorted(std::span<const double> values) {
  require_samples(values);
  std::vector<double> copy(values.begin(), values.end());
  std::sort(copy.begin(), copy.end());
  return copy;
}

std::size_t trimmed_count(std::size_t size, double share) {
  return std::min(static_cast<std::size_t>(size * std::clamp(share, 0.0, 0.5)), (size - 1) / 2);
}

double square(double x) { return x * x; }

double variance_of_mean(std::span<const double> values) {
  return square(standard_deviation(values)) / values.size();
}

Estimate with_interval(double value, double variance, double degrees_of_freedom) {
  const double margin = variance > 0 ? critical_t(degrees_of_freedom) * std::sqrt(variance) : 0;
  return {value, value - margin, value + margin};
}

}  // namespace

double mean(std::span<const double> values) {
  require_samples(values);
  // Summing offsets keeps the mean of equal values exactly that value.
  const double first = values.front();
  const auto add_offset = [first](double sum, double value) { return sum + (value - first); };
  return first + std::accumulate(values.begin(), values.end(), 0.0, add_offset) / values.size();
}

double median(std::span<const double> values) { return quantile(values, 0.5); }

double standard_deviation(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += square(value - centre);
  return values.size() < 2 ? 0 : std::sqrt(squares / (values.size() - 1));
}

double quantile(std::span<const double> values, double q) {
  require_samples(values);
  std::vector<double> copy(values.begin(), values.end());
  const double rank = std::clamp(q, 0.0, 1.0) * (copy.size() - 1);
  const auto below = copy.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(copy.begin(), below, copy.end());
  if (below + 1 == copy.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, copy.end()), rank - std::floor(rank));
}

double trimmed_mean(std::span<const double> values, double share_each_end) {
  const std::vector<double> ordered = sorted(values);
  const std::size_t cut = trimmed_count(ordered.size(), share_each_end);
  return mean(std::span(ordered).subspan(cut, ordered.size() - 2 * cut));
}

Estimate mean_estimate(std::span<const double> values) {
  if (values.size() < 2) return {mean(values), {}, {}};
  return with_interval(mean(values), variance_of_mean(values), values.size() - 1);
}

Estimate trimmed_estimate(std::span<const double> values, double share) {
  const double centre = trimmed_mean(values, share);
  if (values.size() < 2) return {centre, {}, {}};

  std::vector<double> winsorised = sorted(values);
  const std::size_t size = winsorised.size();
  const std::size_t cut = trimmed_count(size, share);
  std::fill_n(winsorised.begin(), cut, double{winsorised[cut]});
  std::fill_n(winsorised.rbegin(), cut, double{winsorised[size - 1 - cut]});
  const double kept = size - 2 * cut;
  const double variance = square(standard_deviation(winsorised)) * (size - 1) / (kept * (kept - 1));
  return with_interval(centre, variance, kept - 1);
}

double critical_t(double degrees_of_freedom) {
  // By default Boost works in long double, which arm64 emulates in software.
  namespace math = boost::math;
  using InDouble = math::policies::policy<math::policies::promote_double<false>>;
  return math::quantile(math::students_t_distribution<double, InDouble>(degrees_of_freedom), 0.975);
}

}  // namespace results
