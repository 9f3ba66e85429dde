// The tables of protocol.hpp as text, and back.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "probes/workers/protocol.hpp"

namespace protocol {

template <typename Row>
std::string text_of(const Table<Row>& table, const std::vector<Row>& rows) {
  std::string text = '#' + std::string(table.name);
  for (const auto& column : table.columns) text.append(1, ' ').append(column.name);
  for (const Row& row : rows) {
    text.append(1, '\n').append(table.name);
    for (const auto& column : table.columns) text.append(1, ' ').append(std::to_string(row.*column.member));
  }
  return text + '\n';
}

template <typename Row>
void add_arguments(std::vector<std::string>& arguments, const Table<Row>& table, const Row& row) {
  for (const auto& column : table.columns) {
    arguments.push_back(std::string(column.name) + '=' + std::to_string(row.*column.member));
  }
}

// What a worker printed. Everything here throws std::runtime_error if it is not as the protocol says.
class Records {
 public:
  explicit Records(std::string_view text);

  template <typename Row>
  [[nodiscard]] std::vector<Row> all(const Table<Row>& table) const {
    const auto found = tables_.find(table.name);
    if (found == tables_.end()) return {};
    const Printed& printed = found->second;
    std::vector<Row> rows(printed.numbers.size() / printed.columns.size());
    for (const auto& column : table.columns) {
      const std::size_t place = printed.place_of(table.name, column.name);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row].*column.member = printed.numbers[row * printed.columns.size() + place];
      }
    }
    return rows;
  }

  template <typename Row>
  [[nodiscard]] Row one(const Table<Row>& table) const {
    const std::vector<Row> rows = all(table);
    require_one(table.name, rows.size());
    return rows.front();
  }

  // The first row's, if there is one.
  [[nodiscard]] std::optional<std::uint64_t> number(const Table<Number>& table) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;

 private:
  struct Printed {
    std::vector<std::string> columns;
    std::vector<std::uint64_t> numbers;

    [[nodiscard]] std::size_t place_of(std::string_view table, std::string_view column) const;
  };

  static void require_one(std::string_view table, std::size_t rows);
  [[nodiscard]] bool add_line(std::string_view line);

  std::map<std::string, Printed, std::less<>> tables_;
  std::map<std::string, std::string, std::less<>> texts_;
};

}  // namespace protocol
