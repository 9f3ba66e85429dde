// For the reader: what makes a stored row, and a run of them, valid. A fault throws std::invalid_argument.
#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <variant>

#include "results/model/record.hpp"

namespace results {

struct Nested {};  // an array or an object
using Scalar = std::variant<std::nullptr_t, bool, std::uint64_t, double, std::string_view, Nested>;

std::optional<double> as_number(const Scalar& value);

// Also takes 2.0 and 1e6, as some formatters write whole numbers.
std::optional<std::uint64_t> as_count(const Scalar& value);

class RowDraft {
 public:
  // Ignores a key that it does not know.
  void set(std::string_view key, const Scalar& value);
  void add_sample(const Scalar& value);

  // Hands the row over, and starts the next.
  Row finish();

 private:
  Row row_;
  std::bitset<32> seen_;
};

void check_rows(const Run& run);

}  // namespace results
