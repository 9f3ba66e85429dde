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

// A row as the file has it, which may break the promise of its status.
struct StoredRow : Row {
  std::optional<double> value, low, high;
  std::optional<double> withdrawn_value, withdrawn_low, withdrawn_high;
  std::vector<double> samples, withdrawn_samples;
  Status status = Status::ok;
  std::string reason;
};

class RowDraft {
 public:
  // Ignores a key that it does not know.
  void set(std::string_view key, const Scalar& value);

  // Whether `key` is one of the row's lists. If so, what follows is added to it.
  bool open_list(std::string_view key);
  void add_to_list(const Scalar& value);

  // A pair of the distribution.
  [[nodiscard]] bool takes_pairs() const;
  void add_to_pair(const Scalar& value);
  void close_pair();

  // Hands the row over, and starts the next.
  Row finish();

 private:
  StoredRow row_;
  std::string_view list_key_;
  std::vector<double> StoredRow::*list_ = nullptr;  // null in the distribution
  std::vector<double> pair_;
  std::bitset<32> seen_;
};

void check_rows(const Run& run);

}  // namespace results
