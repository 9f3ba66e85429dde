#include <fmt/format.h>

#include <algorithm>

#include "results/model/text.hpp"
#include "results/views/document.hpp"

namespace results {
namespace {

constexpr std::string_view tone_names[] = {"", "strong", "faint", "good", "bad", "warning"};
constexpr std::string_view kind_names[] = {"words", "fixed", "", "bars"};

constexpr std::size_t longest_unwrapped = 24;

void add_element(std::string& page, std::string_view tag, std::string_view kind, const Text& content) {
  const std::string_view tone = tone_names[static_cast<int>(content.tone)];
  page.append("<").append(tag);
  if (!kind.empty() || !tone.empty()) {
    page.append(" class=\"").append(kind).append(kind.empty() || tone.empty() ? "" : " ").append(tone) += '"';
  }
  std::string text = html_escaped(content.text);
  if (const FlameLink& link = content.link; !link.graph.empty()) {
    text = fmt::format(R"(<a href="#{}" data-function="{}" data-mark="{}">{}</a>)", html_escaped(link.graph),
                       html_escaped(link.function), html_escaped(link.mark), text);
  }
  page.append(">").append(text).append("</").append(tag) += '>';
}

void add_block(std::string& page, const Heading& heading) { add_element(page, "h3", "", heading.text); }

void add_block(std::string& page, const Text& note) { add_element(page, "p", "", note); }

void add_groups(std::string& page, const std::vector<Column>& columns) {
  if (std::all_of(columns.begin(), columns.end(), [](const Column& column) { return column.group.empty(); }))
    return;
  page += "<tr class=\"groups\">";
  for (auto first = columns.begin(); first != columns.end();) {
    const auto end = std::find_if(first, columns.end(),
                                  [&](const Column& column) { return column.group != first->group; });
    page += fmt::format("<th colspan=\"{}\">{}</th>", end - first, html_escaped(first->group));
    first = end;
  }
  page += "</tr>";
}

void add_block(std::string& page, const Grid& untidy) {
  const Grid grid = tidied(untidy);
  if (grid.columns.empty()) return;
  page += "<div class=\"scroll\"><table><thead>";
  add_groups(page, grid.columns);
  if (std::any_of(grid.columns.begin(), grid.columns.end(),
                  [](const Column& column) { return !column.title.empty(); })) {
    page += "<tr>";
    for (const Column& column : grid.columns) add_element(page, "th", kind_names[column.kind], column.title);
    page += "</tr>";
  }
  page += "</thead><tbody>\n";
  for (const auto& row : grid.rows) {
    page += "<tr>";
    for (std::size_t index = 0; index < row.size(); ++index) {
      const Column::Kind kind = grid.columns[index].kind;
      const bool brief = kind == Column::words && row[index].text.size() <= longest_unwrapped;
      add_element(page, "td", kind_names[brief ? Column::fixed : kind], row[index]);
    }
    page += "</tr>\n";
  }
  page += "</tbody></table></div>";
}

}  // namespace

std::string html_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool special = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    special ? escaped += fmt::format("&#{};", static_cast<int>(c)) : escaped += c;
  }
  return escaped;
}

std::string html_text(const Document& document) {
  std::string page;
  for (const auto& block : document) {
    std::visit([&page](const auto& content) { add_block(page, content); }, block);
    page += '\n';
  }
  return page;
}

}  // namespace results
