#include <cctype>
#include <string_view>

#include "results/model/text.hpp"
#include "results/views/document.hpp"

namespace results {
namespace {

// GitHub's dialect also has meanings for | ~ $ @ #, for :name:, and for bare addresses.
std::string escaped(std::string_view text) {
  const auto word_character = [text](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool inside_word = at > 0 && word_character(at - 1) && word_character(at + 1);
    const bool in_address = (c == ':' && at + 1 < text.size() && text[at + 1] != ' ') ||
                            (c == '.' && text.substr(0, at).ends_with("www"));
    if (std::string_view("\\`*[]<>|~$&#@").find(c) != std::string_view::npos || in_address ||
        (c == '_' && !inside_word)) {
      result += '\\';
    }
    result += c;
  }
  return result;
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

std::string styled(const Text& cell) {
  const std::string text = escaped(trimmed(cell.text));
  return !text.empty() && (cell.tone == Tone::strong || cell.tone == Tone::bad) ? "**" + text + "**" : text;
}

std::string block_text(const Heading& heading) { return "### " + escaped(printable(heading.text)) + "\n"; }

std::string block_text(const Text& note) {
  std::string text = styled({printable(note.text), note.tone});
  // At the start of a paragraph, these would open a list or draw a rule.
  const std::size_t mark = text.find_first_not_of("0123456789");
  if (mark != std::string::npos &&
      std::string_view(mark == 0 ? "-+" : ".)").find(text[mark]) != std::string::npos) {
    text.insert(mark, "\\");
  }
  return text + "\n";
}

std::string block_text(const Grid& untidy) {
  const Grid grid = tidied(untidy);
  if (grid.columns.empty()) return "";
  std::string text = "|";
  std::string rule = "|";
  for (const Column& column : grid.columns) {
    const bool grouped = !column.group.empty() && !column.title.empty();
    text += " " + (grouped ? escaped(column.group) + "<br>" : "") + escaped(column.title) + " |";
    rule += column.kind == Column::numbers ? " --: |" : " :-- |";
  }
  text += "\n" + rule + "\n";
  for (const auto& row : grid.rows) {
    for (const Text& cell : row) {
      // Markdown drops the spaces that set a part under its whole.
      const bool indented = &cell == row.data() && cell.text.starts_with("  ");
      text.append(indented ? "| &emsp;" : "| ").append(styled(cell)) += ' ';
    }
    text += "|\n";
  }
  return text;
}

}  // namespace

std::string markdown_text(const Document& document) {
  std::string text;
  for (const auto& block : document) {
    const std::string part = std::visit([](const auto& content) { return block_text(content); }, block);
    if (!part.empty()) text.append(part) += '\n';
  }
  return text;
}

}  // namespace results
