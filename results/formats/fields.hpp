// Flat records as CSV and JSON text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "results/model/record.hpp"

namespace results {

// An absent or non-finite number is an empty CSV field and a JSON null.
using Value = std::variant<std::optional<double>, std::uint64_t, std::string_view>;

struct Field {
  std::string_view name;
  Value value;
};

using Fields = std::vector<Field>;

// A row's CSV columns, which refer to its text.
Fields fields_of(const Row& row);

std::string csv_header(const Fields& fields);
std::string csv_line(const Fields& fields);

// Never holds a `<`, so it is also safe inside a page's <script>.
std::string json_value(const Value& value);

// "name": value, ... with no braces.
std::string json_members(const Fields& fields);

std::string json_object(const Facts& facts);

// A top-level member's array, with one element, already JSON, on each line.
std::string json_lines(std::span<const std::string> elements);

// The same in steps, after a "[", for an array too long to hold twice.
void add_json_line(std::string& text, std::string_view element);
void end_json_lines(std::string& text);

}  // namespace results
