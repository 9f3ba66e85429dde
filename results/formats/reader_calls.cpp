#include "results/formats/reader_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "results/formats/functions.hpp"
#include "results/formats/reader.hpp"
#include "results/model/metrics.hpp"
#include "results/model/phases.hpp"

namespace results {
namespace {

template <typename... Arguments>
void require(bool condition, fmt::format_string<Arguments...> fault, Arguments&&... arguments) {
  if (!condition) throw std::invalid_argument(fmt::format(fault, std::forward<Arguments>(arguments)...));
}

bool names_measurement(std::string_view key) {
  static const Row nothing;
  static const Fields fields = measurement_fields(nothing);
  return std::ranges::count(fields, key, &Field::name) != 0;
}

std::vector<double>* list_named(FunctionCall& call, std::string_view key) {
  return key == "instructions" ? &call.instructions
         : key == "locked_ops" ? &call.locked_ops
         : key == "samples"    ? &call.samples
                               : nullptr;
}

double figure_of(const Scalar& value) {
  const double figure = as_number(value).value_or(NAN);
  require(std::abs(figure) <= largest_figure, "a figure must be a number up to {}", largest_figure);
  return figure;
}

std::string_view name_of(std::string_view text) {
  require(text.size() <= longest_function_name, "a name is longer than the limit of {} bytes",
          longest_function_name);
  return text;
}

// The first list that has figures sets the length for the others.
void check_length(const std::vector<double>& list, std::size_t& length) {
  if (length == 0) length = list.size();
  require(list.empty() || list.size() == length, "a list has {} figures where others have {}", list.size(),
          length);
}

}  // namespace

void CallsDraft::enter(std::string_view key, bool is_list) {
  const Place outer = places_.back();
  Place place = Place::ignored;
  if (outer == Place::entries && !is_list) {
    place = Place::entry;
  } else if (outer == Place::entry && key == "calls" && is_list) {
    place = Place::calls;
  } else if (outer == Place::calls && !is_list) {
    require(calls_.size() < most_calls, "there are more calls than the limit of {}", most_calls);
    calls_.emplace_back();
    place = Place::call;
  } else if (outer == Place::call && is_list && (figures_ = list_named(calls_.back(), key)) != nullptr) {
    place = Place::figures;
  } else if (outer == Place::call && key == "locked_at" && !is_list) {
    place = Place::lines;
  } else {
    set(key, Nested{});
  }
  places_.push_back(place);
}

void CallsDraft::leave() {
  if (places_.back() == Place::call) finish_call();
  if (places_.back() == Place::entry) {
    if (!calls_.empty()) finished_.try_emplace(std::move(names_), std::move(calls_));
    names_.clear();
    calls_.clear();
    depths_.clear();
    phases_.clear();
    stretches_ = groups_ = 0;
    ++entries_;
  }
  places_.pop_back();
}

void CallsDraft::set(std::string_view key, const Scalar& value) {
  const Place place = places_.back();
  require(place != Place::entries && place != Place::calls, "it is not an object");
  if (place == Place::call) {
    set_in_call(key, value);
  } else if (place == Place::figures) {
    require(figures_->size() < most_call_figures, "a list is longer than the limit of {}", most_call_figures);
    figures_->push_back(figure_of(value));
  } else if (place == Place::lines) {
    require(calls_.back().locked_at.size() < most_call_figures, "there are more lines than the limit of {}",
            most_call_figures);
    calls_.back().locked_at[std::string(name_of(key))] = figure_of(value);
  } else if (place == Place::entry && names_measurement(key)) {
    const auto* text = std::get_if<std::string_view>(&value);
    const auto count = as_count(value);
    require(text != nullptr || count, "\"{}\" must be text or a whole number", key);
    names_[std::string(key)] = text != nullptr ? std::string(*text) : std::to_string(count.value_or(0));
  } else {
    require(place != Place::entry || key != "calls", "\"calls\" must be a list");
  }
}

void CallsDraft::set_in_call(std::string_view key, const Scalar& value) {
  FunctionCall& call = calls_.back();
  if (std::holds_alternative<std::nullptr_t>(value)) return;
  if (key == "phase" || key == "function" || key == "file") {
    require(std::holds_alternative<std::string_view>(value), "\"{}\" must be text", key);
    (key == "phase"  ? call.phase
     : key == "file" ? call.file
                     : call.function) = name_of(std::get<std::string_view>(value));
  } else if (key == "caller") {
    call.caller = as_count(value);
    require(call.caller && call.caller < calls_.size() - 1,
            "\"caller\" must be the place of an earlier call, from 0");
  } else if (key == "inlined") {
    require(std::holds_alternative<bool>(value), "\"inlined\" must be true or false");
    call.inlined = std::get<bool>(value);
  } else {
    require(list_named(call, key) == nullptr, "\"{}\" must be a list of numbers", key);
    require(key != "locked_at", "\"locked_at\" must be an object");
  }
}

void CallsDraft::finish_call() {
  const FunctionCall& call = calls_.back();
  require(!call.phase.empty() && !call.function.empty(), "it needs a \"phase\" and a \"function\"");
  require(!call.caller || calls_[*call.caller].phase == call.phase, "its caller is of another phase");
  depths_.push_back(call.caller ? depths_[*call.caller] + 1 : 1);
  require(depths_.back() <= deepest_call, "it is deeper than the limit of {} calls", deepest_call);
  phases_.insert(call.phase);
  require(phases_.size() <= most_phases, "there are more phases than the limit of {}", most_phases);
  require(std::ranges::all_of(call.samples, [](double count) { return count >= 0; }),
          "a sample count is negative");
  check_length(call.instructions, stretches_);
  check_length(call.locked_ops, stretches_);
  check_length(call.samples, groups_);
}

std::string CallsDraft::place() const {
  return fmt::format("entry {}{}", entries_ + 1,
                     calls_.empty() ? "" : fmt::format(", call {}", calls_.size() - 1));
}

void CallsDraft::attach_to(std::span<Row> rows) const {
  for (Row& row : rows) {
    if (finished_.empty() || row.metric != metrics::instructions.name || row.phase != kPhases[kTotal].name)
      continue;
    Names names;
    for (const Field& field : measurement_fields(row)) {
      const auto* count = std::get_if<std::uint64_t>(&field.value);
      names[std::string(field.name)] =
          count != nullptr ? std::to_string(*count) : std::string(std::get<std::string_view>(field.value));
    }
    if (const auto found = finished_.find(names); found != finished_.end()) row.calls = found->second;
  }
}

}  // namespace results
