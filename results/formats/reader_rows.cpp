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

struct Member {
  enum Need { optional, present, filled };

  std::string_view key;
  std::variant<std::string Row::*, std::uint64_t Row::*, std::optional<double> Row::*, Status Row::*,
               std::vector<double> Row::*>
      place;
  Need need;
};

constexpr Member members[] = {{"run_id", &Row::run_id, Member::filled},
                              {"label", &Row::label, Member::filled},
                              {"arch", &Row::arch, Member::filled},
                              {"cpu_model", &Row::cpu_model, Member::filled},
                              {"runtime", &Row::runtime, Member::filled},
                              {"runtime_version", &Row::runtime_version, Member::filled},
                              {"scenario", &Row::scenario, Member::filled},
                              {"goroutines", &Row::goroutines, Member::present},
                              {"procs", &Row::procs, Member::present},
                              {"buffer", &Row::buffer, Member::present},
                              {"working_set", &Row::working_set, Member::present},
                              {"phase", &Row::phase, Member::filled},
                              {"metric", &Row::metric, Member::filled},
                              {"value", &Row::value, Member::optional},
                              {"low", &Row::low, Member::optional},
                              {"high", &Row::high, Member::optional},
                              {"per", &Row::per, Member::present},
                              {"method", &Row::method, Member::present},
                              {"status", &Row::status, Member::present},
                              {"samples", &Row::samples, Member::optional},
                              {"reason", &Row::reason, Member::optional}};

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

void assign(std::optional<double>& place, std::string_view key, const Scalar& value) {
  place = as_number(value);
  if (!place) refuse(key, "must be a number, without quotes");
  if (std::abs(*place) > largest_figure) refuse(key, fmt::format("is past the limit of {}", largest_figure));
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
  const auto* member = std::find_if(std::begin(members), std::end(members),
                                    [key](const Member& one) { return one.key == key; });
  if (member == std::end(members)) return;
  if (seen_[member - members]) refuse(key, "appears twice");
  seen_.set(member - members);
  if (member->need == Member::optional && std::holds_alternative<std::nullptr_t>(value)) return;
  std::visit([&](auto place) { assign(row_.*place, key, value); }, member->place);
  if (member->need == Member::filled && std::get<std::string_view>(value).empty()) refuse(key, "is empty");
}

void RowDraft::add_sample(const Scalar& value) {
  std::optional<double> sample;
  assign(sample, "samples", value);
  row_.samples.push_back(*sample);
}

Row RowDraft::finish() {
  for (const Member& member : members) {
    if (member.need != Member::optional && !seen_[&member - members]) refuse(member.key, "is missing");
  }
  if (row_.low && row_.high && *row_.low > *row_.high) refuse("low", "is above \"high\"");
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
