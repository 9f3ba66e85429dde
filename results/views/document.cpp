#include "results/views/document.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "results/model/text.hpp"

namespace results {

std::string bar(double share, int width) {
  if (!(share > 0)) return "";
  constexpr std::string_view eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const long length = std::max(1L, std::lround(std::min(share, 1.0) * width * 8));
  std::string text;
  for (long full = 0; full < length / 8; ++full) text += "█";
  return text.append(eighths[length % 8]);
}

Grid tidied(const Grid& grid) {
  Grid tidy;
  tidy.rows.resize(grid.rows.size());
  for (std::size_t index = 0; index < grid.columns.size(); ++index) {
    const auto has_text = [index](const auto& row) { return index < row.size() && !row[index].text.empty(); };
    if (std::none_of(grid.rows.begin(), grid.rows.end(), has_text)) continue;
    const Column& column = grid.columns[index];
    tidy.columns.emplace_back(printable(column.title), column.kind, printable(column.group));
    tidy.columns.back().spare = column.spare;
    tidy.columns.back().whole = column.whole;
    for (std::size_t line = 0; line < grid.rows.size(); ++line) {
      const auto& row = grid.rows[line];
      Text& cell = tidy.rows[line].emplace_back(has_text(row) ? row[index] : Text());
      cell.text = printable(cell.text);
    }
  }
  return tidy;
}

}  // namespace results
