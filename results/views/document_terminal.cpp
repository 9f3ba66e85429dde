#include <algorithm>
#include <limits>
#include <string_view>

#include "results/model/text.hpp"
#include "results/views/document.hpp"

namespace results {
namespace {

constexpr std::size_t line_width = 80;
constexpr std::size_t gap = 2;
constexpr std::size_t group_gap = 3;
constexpr std::size_t least_word_width = 18;

// Where a column stands on the line.
struct Place {
  std::size_t index;
  std::size_t left;
  std::size_t width;
};

bool starts_group(const Grid& grid, std::size_t index) {
  return index == 0 || grid.columns[index].group != grid.columns[index - 1].group;
}

std::size_t group_end(const Grid& grid, std::size_t first) {
  std::size_t end = first + 1;
  while (end < grid.columns.size() && !grid.columns[first].group.empty() && !starts_group(grid, end)) ++end;
  return end;
}

std::size_t gap_before(const Grid& grid, std::size_t index) {
  return index == 0 ? 0 : starts_group(grid, index) ? group_gap : gap;
}

std::size_t span_width(const Grid& grid, const std::vector<std::size_t>& widths, std::size_t first,
                       std::size_t end) {
  std::size_t width = 0;
  for (std::size_t index = first; index < end; ++index) width += gap_before(grid, index) + widths[index];
  return width;
}

std::vector<std::size_t> natural_widths(const Grid& grid) {
  const std::size_t count = grid.columns.size();
  std::vector<std::size_t> widths;
  for (std::size_t index = 0; index < count; ++index) {
    std::size_t width = display_width(grid.columns[index].title);
    for (const auto& row : grid.rows) width = std::max(width, display_width(row[index].text));
    widths.push_back(grid.columns[index].kind == Column::words ? std::min(width, line_width) : width);
  }
  // A group's title widens its columns, but is shortened before it would break a line that fits.
  const std::size_t taken = span_width(grid, widths, 0, count);
  std::size_t slack = taken <= line_width ? line_width - taken : std::numeric_limits<std::size_t>::max();
  for (std::size_t first = 0; first < count; first = group_end(grid, first)) {
    const std::size_t room =
        span_width(grid, widths, first, group_end(grid, first)) - gap_before(grid, first);
    const std::size_t wanted = std::min(display_width(grid.columns[first].group), line_width / 4);
    const std::size_t more = wanted > room ? std::min(wanted - room, slack) : 0;
    widths[first] += more;
    slack -= more;
  }
  return widths;
}

Grid without_spares(Grid grid) {
  for (std::size_t end = grid.columns.size(); end > 1;) {
    if (span_width(grid, natural_widths(grid), 0, grid.columns.size()) <= line_width) break;
    while (end > 1 && !grid.columns[end - 1].spare) --end;
    if (end == 1) break;
    std::size_t first = end - 1;
    while (!grid.columns[first].group.empty() && !starts_group(grid, first)) --first;
    const auto erase = [&](auto& cells) { cells.erase(cells.begin() + first, cells.begin() + end); };
    erase(grid.columns);
    for (auto& row : grid.rows) erase(row);
    end = first;
  }
  return grid;
}

// Breaks at spaces. A word that is too long for any line is shortened.
std::vector<std::string> wrapped(const std::string& text, std::size_t width, const std::string& indent) {
  std::vector<std::string> lines(1);
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(' ', start), text.size());
    const std::string word = shortened(text.substr(start, end - start), width - indent.size());
    if (start > 0 && display_width(lines.back()) + 1 + display_width(word) > width) {
      lines.push_back(indent + word);
    } else {
      lines.back().append(start > 0 ? " " : "") += word;
    }
    start = end + 1;
  }
  return lines;
}

// Puts a space into each word that is wider than `width`, after a dot if it has one there.
std::string with_breaks(const std::string& text, std::size_t width) {
  std::string broken;
  std::size_t word = 0;
  for (const char c : text) {
    const bool starts_character = (static_cast<unsigned char>(c) & 0xc0) != 0x80;
    const std::size_t next_width = static_cast<unsigned char>(c) < 0x80 ? 1 : 2;
    if (c != ' ' && starts_character && display_width(broken.substr(word)) + next_width > width) {
      const std::size_t dot = broken.rfind('.');
      word = dot != std::string::npos && dot > word ? dot + 1 : broken.size();
      broken.insert(broken.begin() + word++, ' ');
    }
    broken += c;
    if (c == ' ') word = broken.size();
  }
  return broken;
}

// Words give way, the widest first, when the line is too long. Figures and bars never do.
std::vector<std::size_t> column_widths(const Grid& grid) {
  const std::size_t count = grid.columns.size();
  std::vector<std::size_t> widths = natural_widths(grid);
  std::vector<std::size_t> narrowed = widths;
  for (std::size_t total = span_width(grid, widths, 0, count); total > line_width; --total) {
    const auto slack = [&](std::size_t index) {
      return grid.columns[index].kind == Column::words ? narrowed[index] : 0;
    };
    std::size_t widest = 0;
    for (std::size_t index = 1; index < count; ++index)
      widest = slack(index) > slack(widest) ? index : widest;
    if (slack(widest) <= least_word_width) {
      // It will take several bands anyway, each of which repeats the first column.
      widths[0] = std::min(widths[0], line_width / 2);
      for (std::size_t& width : widths) width = std::min(width, line_width - widths[0] - group_gap);
      return widths;
    }
    --narrowed[widest];
  }
  return narrowed;
}

// A grid that is too wide continues below, whole groups at a time, with its first column repeated.
std::vector<std::vector<Place>> bands_of(const Grid& grid) {
  const std::vector<std::size_t> widths = column_widths(grid);
  const Place key{0, 0, widths[0]};
  std::vector<std::vector<Place>> bands{{key}};
  for (std::size_t index = 1; index < widths.size(); ++index) {
    const auto right = [&] { return bands.back().back().left + bands.back().back().width; };
    const std::size_t end = starts_group(grid, index) ? group_end(grid, index) : index + 1;
    if (bands.back().size() > 1 && right() + span_width(grid, widths, index, end) > line_width) {
      bands.push_back({key});
    }
    bands.back().push_back({index, right() + gap_before(grid, index), widths[index]});
  }
  return bands;
}

class Screen {
 public:
  explicit Screen(bool colour) : colour_(colour) {}

  void operator()(const Heading& heading) {
    blank_line();
    after_grid_ = false;
    (*this)(Text(heading.text, Tone::strong));
  }

  void operator()(const Text& note) {
    if (std::exchange(after_grid_, false)) blank_line();
    for (std::string& line : wrapped(printable(note.text), line_width, "  ")) {
      put(0, {std::move(line), note.tone});
      end_line();
    }
  }

  void operator()(const Grid& untidy) {
    const Grid grid = without_spares(tidied(untidy));
    if (grid.columns.empty()) return;
    std::vector<Text> titles;
    for (const Column& column : grid.columns) titles.emplace_back(column.title, Tone::faint);
    for (const std::vector<Place>& band : bands_of(grid)) {
      blank_line();
      put_groups(grid, band);
      put_row(grid, band, titles);
      for (const auto& row : grid.rows) put_row(grid, band, row);
    }
    after_grid_ = true;
  }

  std::string text() && { return std::move(text_); }

 private:
  void put_groups(const Grid& grid, const std::vector<Place>& band) {
    for (auto first = band.begin(); first != band.end();) {
      const std::string& group = grid.columns[first->index].group;
      const auto end = std::find_if(
          first, band.end(), [&](const Place& place) { return grid.columns[place.index].group != group; });
      const std::size_t room = (end - 1)->left + (end - 1)->width - first->left;
      put(first->left, {shortened(group, room), Tone::faint});
      first = end;
    }
    end_line();
  }

  void put_row(const Grid& grid, const std::vector<Place>& band, const std::vector<Text>& row) {
    for (const Place& place : band) {
      const Column::Kind kind = grid.columns[place.index].kind;
      if (&place == &band.back() && band.size() > 1 && (kind == Column::words || kind == Column::fixed)) {
        const std::string& text = row[place.index].text;
        const bool whole = grid.columns[place.index].whole;
        for (std::string& line : wrapped(whole ? with_breaks(text, place.width) : text, place.width, "")) {
          put(place.left, {std::move(line), row[place.index].tone});
          end_line();
        }
        return;
      }
      const Text cell(shortened(row[place.index].text, place.width), row[place.index].tone);
      const bool to_right = kind == Column::numbers;
      put(place.left + (to_right ? place.width - display_width(cell.text) : 0), cell);
    }
    end_line();
  }

  void put(std::size_t left, const Text& cell) {
    if (cell.text.empty()) return;
    constexpr std::string_view codes[] = {"", "\x1b[1m", "\x1b[2m", "\x1b[32m", "\x1b[31m", "\x1b[33m"};
    const std::string_view code = colour_ ? codes[static_cast<int>(cell.tone)] : "";
    text_.append(left - column_, ' ').append(code).append(cell.text).append(code.empty() ? "" : "\x1b[0m");
    column_ = left + display_width(cell.text);
  }

  void end_line() {
    if (std::exchange(column_, 0) > 0) text_ += '\n';
  }

  void blank_line() {
    if (!text_.empty()) text_ += '\n';
  }

  bool colour_;
  bool after_grid_ = false;
  std::size_t column_ = 0;
  std::string text_;
};

}  // namespace

std::string terminal_text(const Document& document, bool colour) {
  Screen screen(colour);
  for (const auto& block : document) std::visit(screen, block);
  return std::move(screen).text();
}

}  // namespace results
