// JSON documents with one row on each line, so that they suit grep and diff as well as jq.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "results/formats/fields.hpp"

namespace results {

using Json = nlohmann::ordered_json;

// A whole number has no ".0", and an absent or non-finite one is null.
Json json_of(std::optional<double> number);
Json json_of(const Fields& fields);
Json json_of(const Facts& facts);

// Leaves out what is not finite.
Json json_list(std::span<const double> numbers);

// An object that is written member by member, since a tree of many runs' rows would take several times the
// memory of its text.
class JsonDocument {
 public:
  void add(std::string_view key, const Json& value);

  // Starts a member that is a list, which add_element fills.
  void add_list(std::string_view key);
  void add_element(const Json& value);

  std::string text() &&;

 private:
  void start_member(std::string_view key);
  void end_list();

  std::string text_ = "{";
  bool in_list_ = false;
};

}  // namespace results
