// Headings, notes and tables, laid out once and rendered for a terminal, as Markdown or as HTML.
// All text is plain: the renderers escape it.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace results {

enum class Tone { plain, strong, faint, good, bad, warning };

// On a page, a click on the text shows these bars of a flame graph. An empty part matches any bar.
struct FlameLink {
  std::string graph;
  std::string function;
  std::string mark;  // a line, as "pool.go:41", or a label of a bar's own code, as "activity=netpoll"
};

struct Text {
  Text(std::string words = {}, Tone words_tone = Tone::plain) : text(std::move(words)), tone(words_tone) {}
  Text(const char* words) : text(words) {}

  std::string text;
  Tone tone = Tone::plain;
  FlameLink link;
};

struct Heading {
  std::string text;
};

struct Column {
  // Words may be shortened to fit; fixed words, like the rest, never are. Either wraps in the last column.
  enum Kind { words, fixed, numbers, bars };

  Column(std::string column_title, Kind column_kind = numbers, std::string column_group = {})
      : title(std::move(column_title)), kind(column_kind), group(std::move(column_group)) {}

  // A terminal leaves such columns out where the line is too long, the last first and a group at a time.
  Column if_room() && {
    spare = true;
    return std::move(*this);
  }

  // In the last column of a terminal's table, a word that is too long then continues on the next line.
  Column never_shortened() && {
    whole = true;
    return std::move(*this);
  }

  std::string title;
  Kind kind;
  std::string group;  // a title over neighbouring columns
  bool spare = false;
  bool whole = false;
};

// A column with no text in any row is left out. A row may have fewer cells than there are columns.
struct Grid {
  std::vector<Column> columns;
  std::vector<std::vector<Text>> rows;
};

using Document = std::vector<std::variant<Heading, Text, Grid>>;

// Block characters that fill `share` of `width` columns.
std::string bar(double share, int width);

// At most 80 columns wide.
std::string terminal_text(const Document& document, bool colour);
std::string markdown_text(const Document& document);
std::string html_text(const Document& document);
std::string html_escaped(std::string_view text);

// For the renderers: a grid whose rows are full, whose columns all hold text, and whose text is printable.
Grid tidied(const Grid& grid);

}  // namespace results
