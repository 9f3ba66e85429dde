// Flat records, which CSV and JSON share, and their CSV text.
#pragma once

#include <cstdint>
#include <optional>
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

}  // namespace results
