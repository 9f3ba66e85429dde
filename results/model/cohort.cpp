#include "results/model/cohort.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "results/model/groups.hpp"

namespace results {
namespace {

// For an interval that comes with no samples: Student's distribution is then all but normal.
constexpr double ample_freedom = 1000;

double square(double x) { return x * x; }

// A comparison of many files asks for the same few values a million times.
double cached_t(double freedom) {
  thread_local std::map<int, double> known;
  const auto [entry, is_new] =
      known.try_emplace(static_cast<int>(std::clamp(freedom, 1.0, ample_freedom) * 10));
  if (is_new) entry->second = critical_t(entry->first / 10.0);
  return entry->second;
}

double freedom_of(const Row& row) {
  return row.reading.samples().size() > 1 ? row.reading.samples().size() - 1 : ample_freedom;
}

// From the stored interval rather than the samples, since only its maker knows how they were summarised.
// A lopsided one, as a percentile has, counts by its longer arm.
std::optional<double> error_of(const Row& row) {
  const auto [value, low, high] = *row.reading.estimate();
  if (low && high) return std::max(*high - value, value - *low) / cached_t(freedom_of(row));
  return row.method == "stepped" ? std::optional(0.0) : std::nullopt;
}

void take_one_run(Pooled& pooled) {
  const Row& row = *pooled.row;
  pooled.estimate = {*row.reading.value(), {}, {}};
  const auto error = error_of(row);
  if (!error) return;
  pooled.estimate = {*row.reading.value(), row.reading.low().value_or(*row.reading.value()),
                     row.reading.high().value_or(*row.reading.value())};
  pooled.error = *error;
  pooled.freedom = freedom_of(row);
}

void pool_runs(Pooled& pooled) {
  std::vector<double> values;
  double within = 0;
  for (const Row* row : pooled.used) {
    values.push_back(*row->reading.value());
    within += square(error_of(*row).value_or(0));
  }
  const double count = values.size();
  // A few runs can agree by luck, more closely than each of them knows its own figure.
  pooled.error = std::max(standard_deviation(values) / std::sqrt(count), std::sqrt(within) / count);
  pooled.freedom = count - 1;
  const double centre = mean(values);
  const double margin = cached_t(pooled.freedom) * pooled.error;
  pooled.estimate = {centre, centre - margin, centre + margin};
}

// Welch's, for other - factor * base.
double joint_t(const Pooled& base, const Pooled& other, double factor) {
  const double error = std::hypot(factor * base.error, other.error);
  if (!std::isnormal(error)) return 0;
  const double share = square(other.error / error);
  return cached_t(1 / (square(share) / other.freedom + square(1 - share) / base.freedom));
}

// Nothing unless every run has its partner, but for one of a last round that was cut short.
std::optional<Estimate> ratio_by_rounds(const Pooled& base, const Pooled& other) {
  std::map<std::string_view, double> bases;
  for (const Row* row : base.used) {
    if (row->method == in_turns && row->reading.value() > 0.0) bases[row->run_id] = *row->reading.value();
  }
  std::vector<double> logs;
  for (const Row* row : other.used) {
    if (const auto partner = bases.find(row->run_id); partner != bases.end() && row->reading.value() > 0.0)
      logs.push_back(std::log(*row->reading.value() / partner->second));
  }
  if (logs.size() < 2 || 2 * logs.size() + 1 < base.used.size() + other.used.size()) return {};
  constexpr double spoilt_share = 0.2;  // a burst of other work spoils single rounds
  const Estimate log = trimmed_estimate(logs, spoilt_share);
  return Estimate{std::exp(log.value), std::exp(*log.low), std::exp(*log.high)};
}

}  // namespace

Pooled Cohort::pooled(std::string_view phase, std::string_view metric) const {
  Pooled pooled;
  for (const Measurement& member : members) {
    const Change* later = change_between(pooled.meaning, meaning_of(member, metric));
    if (later != nullptr) pooled.meaning = later;
  }
  std::vector<const Row*> disturbed;
  for (const Measurement& member : members) {
    if (members.size() > 1 && meaning_of(member, metric) != pooled.meaning) {
      ++pooled.left_out.older;
      continue;
    }
    const Row* row = member.find(phase, metric);
    if (pooled.row == nullptr) pooled.row = row;
    if (row == nullptr || !row->reading.estimate()) {
      ++pooled.left_out.without_value;
    } else {
      (row->reading.status() == Status::ok ? pooled.used : disturbed).push_back(row);
    }
  }
  if (pooled.used.empty()) pooled.used.swap(disturbed);
  if (pooled.used.empty()) return pooled;
  pooled.left_out.disturbed = disturbed.size();
  pooled.row = pooled.used.front();
  pooled.used.size() == 1 ? take_one_run(pooled) : pool_runs(pooled);
  return pooled;
}

std::vector<std::pair<std::string_view, std::string_view>> Cohort::figures() const {
  std::vector<std::pair<std::string_view, std::string_view>> all;
  for (const Measurement& member : members) {
    for (const Row* row : member.rows) all.emplace_back(row->phase, row->metric);
  }
  return members.size() == 1 ? all : distinct(all, [](const auto& figure) { return figure; });
}

std::vector<Cohort> cohorts_of(Measurements measurements, Models models) {
  const auto key = [models](const Measurement& one) {
    const Row& row = one.about();
    return std::tuple(Workload(row), std::tie(row.runtime, row.runtime_version, row.arch, row.label),
                      one.per(), one.emulated(),
                      models == Models::apart ? std::string_view(row.cpu_model) : "");
  };
  std::vector<Cohort> cohorts;
  for (auto& group : group_by(measurements, key)) {
    const bool mixed = distinct(group, [](const Measurement& one) {
                         return std::string_view(one.about().cpu_model);
                       }).size() > 1;
    cohorts.push_back({std::move(group), mixed, {}});
  }
  return cohorts;
}

bool same_model(const Cohort& a, const Cohort& b) {
  if (a.members.empty() || b.members.empty() || a.mixed_models || b.mixed_models) return false;
  return a.about().cpu_model == b.about().cpu_model && a.about().arch == b.about().arch;
}

bool comparable(const Pooled& base, const Pooled& other) {
  return base.measured() && other.measured() && base.meaning == other.meaning &&
         base.row->per == other.row->per;
}

Standing standing(const Pooled& base, const Pooled& other, double factor) {
  if (!comparable(base, other) || !base.estimate.low || !other.estimate.low) return Standing::unclear;
  if (const auto ratio = ratio_by_rounds(base, other)) {
    if (*ratio->low > factor) return Standing::above;
    return *ratio->high < factor       ? Standing::below
           : ratio->low == ratio->high ? Standing::level
                                       : Standing::unclear;
  }
  const double excess = other.estimate.value - factor * base.estimate.value;
  const double rounding = 1e-12 * std::abs(other.estimate.value);
  const double margin = joint_t(base, other, factor) * std::hypot(factor * base.error, other.error);
  if (std::abs(excess) > margin + rounding) return excess > 0 ? Standing::above : Standing::below;
  return margin == 0 ? Standing::level : Standing::unclear;
}

std::optional<Estimate> ratio_of(const Pooled& base, const Pooled& other) {
  if (!comparable(base, other) || base.estimate.value <= 0) return {};
  if (const auto ratio = ratio_by_rounds(base, other)) return ratio;
  const double ratio = other.estimate.value / base.estimate.value;
  if (!std::isfinite(ratio)) return {};
  const Estimate unbounded{ratio, {}, {}};
  if (!base.estimate.low || !other.estimate.low) return unbounded;
  const double t = joint_t(base, other, ratio);
  const double base_margin = t * base.error / base.estimate.value;
  const double other_margin = t * other.error / base.estimate.value;
  const double firmness = 1 - square(base_margin);
  if (!(firmness > 0)) return unbounded;
  const double margin = std::hypot(other_margin * std::sqrt(firmness), ratio * base_margin);
  return Estimate{ratio, (ratio - margin) / firmness, (ratio + margin) / firmness};
}

}  // namespace results
