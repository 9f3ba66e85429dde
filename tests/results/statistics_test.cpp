// The expected intervals were worked out with SciPy.
#include "results/model/statistics.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

namespace results {
namespace {

const std::vector<double> values{9, 2, 4, 4, 30, 5, 5, 7, 4, 1};

void expect_estimate(const Estimate& estimate, double value, double low, double high) {
  EXPECT_NEAR(estimate.value, value, 1e-6);
  EXPECT_NEAR(estimate.low.value(), low, 1e-6);
  EXPECT_NEAR(estimate.high.value(), high, 1e-6);
}

TEST(Statistics, SummariesMatchKnownValues) {
  EXPECT_DOUBLE_EQ(mean(values), 7.1);
  EXPECT_DOUBLE_EQ(median(values), 4.5);
  EXPECT_NEAR(standard_deviation(values), 8.359293, 1e-6);
  EXPECT_DOUBLE_EQ(quantile(values, 0), 1);
  EXPECT_DOUBLE_EQ(quantile(values, 0.75), 6.5);
  EXPECT_DOUBLE_EQ(quantile(values, 1), 30);
  EXPECT_DOUBLE_EQ(trimmed_mean(values, 0.1), 5);
  EXPECT_DOUBLE_EQ(trimmed_mean(values, 0.5), 4.5);
}

TEST(Statistics, IntervalsMatchKnownValues) {
  EXPECT_NEAR(critical_t(1), 12.706205, 1e-6);
  EXPECT_NEAR(critical_t(14), 2.144787, 1e-6);
  expect_estimate(mean_estimate(values), 7.100000, 1.120122, 13.079878);
  expect_estimate(trimmed_estimate(values, 0.2), 4.833333, 2.903969, 6.762697);
}

TEST(Statistics, EqualValuesGiveExactlyThatValue) {
  const Estimate estimate = mean_estimate(std::vector<double>(7, 0.1));
  EXPECT_EQ(estimate.value, 0.1);
  EXPECT_EQ(estimate.low, 0.1);
  EXPECT_EQ(estimate.high, 0.1);
}

TEST(Statistics, OneSampleHasNoIntervalAndNoneHasNoValue) {
  const std::vector<double> one{3};
  EXPECT_FALSE(mean_estimate(one).low);
  EXPECT_FALSE(trimmed_estimate(one, 0.2).low);
  EXPECT_THROW(mean({}), std::domain_error);
  EXPECT_THROW(trimmed_estimate({}, 0.2), std::domain_error);
}

}  // namespace
}  // namespace results
