#include "results/formats/reader_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <utility>

#include "results/formats/reader.hpp"
#include "results/model/measurement.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

template <typename Type>
using Place = Type StoredRow::*;

struct Member {
  enum Need { optional, present, filled };

  std::string_view key;
  std::variant<Place<std::string>, Place<std::uint64_t>, Place<std::optional<double>>, Place<Status>,
               Place<std::vector<double>>, Place<std::vector<Percentile>>>
      place;
  Need need;
};

constexpr Member members[] = {{"run_id", &StoredRow::run_id, Member::filled},
                              {"label", &StoredRow::label, Member::filled},
                              {"arch", &StoredRow::arch, Member::filled},
                              {"cpu_model", &StoredRow::cpu_model, Member::filled},
                              {"runtime", &StoredRow::runtime, Member::filled},
                              {"runtime_version", &StoredRow::runtime_version, Member::filled},
                              {"scenario", &StoredRow::scenario, Member::filled},
                              {"goroutines", &StoredRow::goroutines, Member::present},
                              {"procs", &StoredRow::procs, Member::present},
                              {"buffer", &StoredRow::buffer, Member::present},
                              {"working_set", &StoredRow::working_set, Member::present},
                              {"phase", &StoredRow::phase, Member::filled},
                              {"metric", &StoredRow::metric, Member::filled},
                              {"value", &StoredRow::value, Member::optional},
                              {"low", &StoredRow::low, Member::optional},
                              {"high", &StoredRow::high, Member::optional},
                              {"per", &StoredRow::per, Member::present},
                              {"method", &StoredRow::method, Member::present},
                              {"status", &StoredRow::status, Member::present},
                              {"samples", &StoredRow::samples, Member::optional},
                              {"reason", &StoredRow::reason, Member::optional},
                              {"quiet_floor", &StoredRow::quiet_floor, Member::optional},
                              {"distribution", &StoredRow::distribution, Member::optional},
                              {"withdrawn_value", &StoredRow::withdrawn_value, Member::optional},
                              {"withdrawn_low", &StoredRow::withdrawn_low, Member::optional},
                              {"withdrawn_high", &StoredRow::withdrawn_high, Member::optional},
                              {"withdrawn_samples", &StoredRow::withdrawn_samples, Member::optional}};

const Member* member_named(std::string_view key) {
  const auto* member = std::find_if(std::begin(members), std::end(members),
                                    [key](const Member& one) { return one.key == key; });
  return member != std::end(members) ? member : nullptr;
}

[[noreturn]] void refuse(std::string_view key, std::string_view fault) {
  throw std::invalid_argument(fmt::format("\"{}\" {}", key, fault));
}

void assign(std::string& place, std::string_view key, const Scalar& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  if (text == nullptr) refuse(key, "must be text");
  place = *text;
}

void assign(std::uint64_t& place, std::string_view key, const Scalar& value) {
  const auto count = as_count(value);
  if (!count) refuse(key, "must be a whole number, 0 or more");
  place = *count;
}

double number_of(std::string_view key, const Scalar& value) {
  const auto number = as_number(value);
  if (!number) refuse(key, "must be a number, without quotes");
  if (std::abs(*number) > largest_figure) refuse(key, fmt::format("is past the limit of {}", largest_figure));
  return *number;
}

void assign(std::optional<double>& place, std::string_view key, const Scalar& value) {
  place = number_of(key, value);
}

void assign(Status& place, std::string_view key, const Scalar& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  const auto* found = std::find(std::begin(status_names), std::end(status_names), text ? *text : "");
  if (found == std::end(status_names))
    refuse(key, fmt::format("must be one of {}", fmt::join(status_names, ", ")));
  place = static_cast<Status>(found - status_names);
}

void assign(std::vector<double>& /*place*/, std::string_view key, const Scalar& /*value*/) {
  refuse(key, "must be a list of numbers");
}

constexpr std::string_view pairs_wanted =
    "must be a list of [share, ns] pairs in rising order, with shares from 0 to 1";

void assign(std::vector<Percentile>& /*place*/, std::string_view key, const Scalar& /*value*/) {
  refuse(key, pairs_wanted);
}

// Release 0.1.0 stored values that their status does not allow. Such a value is withdrawn.
void settle_reading(StoredRow& row) {
  if (row.withdrawn_value) {
    row.withdrawn = {{*row.withdrawn_value, row.withdrawn_low, row.withdrawn_high}, row.withdrawn_samples};
  }
  const std::string_view reason =
      row.reason.empty() ? std::string_view("the file gives no reason") : row.reason;
  const Estimate estimate{row.value.value_or(0), row.low, row.high};
  if (row.status != Status::ok && row.status != Status::disturbed) {
    row.reading = Reading::absent(row.status, reason);
  } else if (!row.value) {
    row.reading = Reading::unavailable(reason);
  } else if (row.status == Status::ok) {
    row.reading = Reading::measured(metric_named(row.metric), estimate, row.samples);
  } else {
    row.reading = Reading::disturbed(estimate, row.samples, reason);
  }
  if (row.value && !row.reading.estimate()) row.withdrawn = {estimate, std::move(row.samples)};
}

}  // namespace

std::optional<double> as_number(const Scalar& value) {
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return static_cast<double>(*count);
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

std::optional<std::uint64_t> as_count(const Scalar& value) {
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return *count;
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr || *number < 0 || *number >= 0x1p64 || *number != std::floor(*number)) return {};
  return static_cast<std::uint64_t>(*number);
}

void RowDraft::set(std::string_view key, const Scalar& value) {
  const Member* member = member_named(key);
  if (member == nullptr) return;
  if (seen_[member - members]) refuse(key, "appears twice");
  seen_.set(member - members);
  if (member->need == Member::optional && std::holds_alternative<std::nullptr_t>(value)) return;
  std::visit([&](auto place) { assign(row_.*place, key, value); }, member->place);
  if (member->need == Member::filled && std::get<std::string_view>(value).empty()) refuse(key, "is empty");
}

bool RowDraft::open_list(std::string_view key) {
  const Member* member = member_named(key);
  if (member == nullptr) return false;
  const auto* numbers = std::get_if<Place<std::vector<double>>>(&member->place);
  if (numbers == nullptr && !std::holds_alternative<Place<std::vector<Percentile>>>(member->place))
    return false;
  list_key_ = member->key;
  list_ = numbers != nullptr ? *numbers : nullptr;
  return true;
}

bool RowDraft::takes_pairs() const { return list_ == nullptr; }

void RowDraft::add_to_list(const Scalar& value) {
  if (takes_pairs()) refuse(list_key_, pairs_wanted);
  (row_.*list_).push_back(number_of(list_key_, value));
}

void RowDraft::add_to_pair(const Scalar& value) { pair_.push_back(number_of(list_key_, value)); }

void RowDraft::close_pair() {
  const Percentile last = row_.distribution.empty() ? Percentile{} : row_.distribution.back();
  if (pair_.size() != 2 || pair_[0] < last.share || pair_[0] > 1 || pair_[1] < last.ns)
    refuse(list_key_, pairs_wanted);
  row_.distribution.push_back({pair_[0], pair_[1]});
  pair_.clear();
}

Row RowDraft::finish() {
  for (const Member& member : members) {
    if (member.need != Member::optional && !seen_[&member - members]) refuse(member.key, "is missing");
  }
  if (row_.low && row_.high && *row_.low > *row_.high) refuse("low", "is above \"high\"");
  settle_reading(row_);
  seen_.reset();
  return std::exchange(row_, {});
}

void check_rows(const Run& run) {
  std::set<std::string_view> phases;
  std::set<std::string_view> metrics;
  for (const Measurement& measurement : measurements_of(run)) {
    std::set<std::pair<std::string_view, std::string_view>> figures;
    for (const Row* row : measurement.rows) {
      phases.insert(row->phase);
      metrics.insert(row->metric);
      if (figures.emplace(row->phase, row->metric).second) continue;
      throw std::invalid_argument(fmt::format("holds the same figure twice: {} {} of {}", row->phase,
                                              row->metric, shortened(workload_title(*row), 100)));
    }
  }
  if (phases.size() > most_phases || metrics.size() > most_metrics) {
    throw std::invalid_argument(fmt::format("has {} and {} in one run; the limits are {} and {}",
                                            counted(phases.size(), "phase"),
                                            counted(metrics.size(), "metric"), most_phases, most_metrics));
  }
}

}  // namespace results
