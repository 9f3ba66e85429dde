#include "probes/workers/wire.hpp"

#include <fmt/format.h>

#include <charconv>
#include <stdexcept>

namespace protocol {
namespace {

std::string_view take_until(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

}  // namespace

Records::Records(std::string_view text) {
  while (!text.empty()) {
    if (const std::string_view line = take_until(text, '\n'); !add_line(line)) {
      throw std::runtime_error(fmt::format("a worker printed a line that is no record: {:.100}", line));
    }
  }
}

bool Records::add_line(std::string_view line) {
  const std::string_view name = take_until(line, ' ');
  if (name.starts_with('!')) {
    texts_[std::string(name.substr(1))] = line;
    return true;
  }
  if (name.starts_with('#')) {
    std::vector<std::string> columns;
    while (!line.empty()) columns.emplace_back(take_until(line, ' '));
    const Printed& table =
        tables_.try_emplace(std::string(name.substr(1)), Printed{columns, {}}).first->second;
    return !columns.empty() && table.columns == columns;
  }
  const auto table = tables_.find(name);
  if (table == tables_.end()) return false;
  for (std::size_t column = 0; column < table->second.columns.size(); ++column) {
    const std::string_view word = take_until(line, ' ');
    const auto [stop, error] =
        std::from_chars(word.begin(), word.end(), table->second.numbers.emplace_back());
    if (error != std::errc() || stop != word.end()) return false;
  }
  return line.empty();
}

std::size_t Records::Printed::place_of(std::string_view table, std::string_view column) const {
  const auto found = std::ranges::find(columns, column);
  if (found == columns.end()) {
    throw std::runtime_error(fmt::format("a worker's table `{}` has no column `{}`", table, column));
  }
  return found - columns.begin();
}

void Records::require_one(std::string_view table, std::size_t rows) {
  if (rows != 1) throw std::runtime_error(fmt::format("a worker printed {} `{}` rows, not one", rows, table));
}

std::optional<std::uint64_t> Records::number(const Table<Number>& table) const {
  const std::vector<Number> rows = all(table);
  return rows.empty() ? std::nullopt : std::optional(rows.front().value);
}

std::optional<std::string> Records::text(std::string_view name) const {
  const auto found = texts_.find(name);
  return found == texts_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace protocol
