#include "results/formats/json.hpp"

#include <cmath>
#include <utility>

namespace results {
namespace {

// Room for a row's optional keys, which spares moving all the others.
constexpr std::size_t spare_members = 4;

std::string dumped(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

Json json_of(std::optional<double> number) {
  if (!number) return nullptr;
  const bool whole = std::abs(*number) < 0x1p53 && *number == std::trunc(*number);
  return whole ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
}

Json json_of(const Fields& fields) {
  Json::object_t members;
  members.reserve(fields.size() + spare_members);
  for (const Field& field : fields) {
    const auto* number = std::get_if<std::optional<double>>(&field.value);
    const auto* count = std::get_if<std::uint64_t>(&field.value);
    members.emplace_back(field.name, number != nullptr  ? json_of(*number)
                                     : count != nullptr ? Json(*count)
                                                        : Json(std::get<std::string_view>(field.value)));
  }
  return members;
}

Json json_of(const Facts& facts) {
  Json::object_t members;
  members.reserve(facts.size());
  for (const auto& [name, fact] : facts) {
    const auto* number = std::get_if<double>(&fact);
    members.emplace_back(name, number != nullptr
                                   ? json_of(*number)
                                   : std::visit([](const auto& one) { return Json(one); }, fact));
  }
  return members;
}

Json json_list(std::span<const double> numbers) {
  Json::array_t list;
  list.reserve(numbers.size());
  for (const double number : numbers) {
    if (std::isfinite(number)) list.push_back(json_of(number));
  }
  return list;
}

void JsonDocument::add(std::string_view key, const Json& value) {
  start_member(key);
  text_ += dumped(value);
}

void JsonDocument::add_list(std::string_view key) {
  start_member(key);
  text_ += '[';
  in_list_ = true;
}

void JsonDocument::add_element(const Json& value) {
  text_.append(text_.ends_with('[') ? "\n    " : ",\n    ") += dumped(value);
}

std::string JsonDocument::text() && {
  end_list();
  return std::move(text_) + "\n}\n";
}

void JsonDocument::start_member(std::string_view key) {
  end_list();
  text_.append(text_.ends_with('{') ? "\n  " : ",\n  ").append(dumped(key)) += ": ";
}

void JsonDocument::end_list() {
  if (std::exchange(in_list_, false)) text_ += text_.ends_with('[') ? "]" : "\n  ]";
}

}  // namespace results
