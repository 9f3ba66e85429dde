#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "results/model/text.hpp"
#include "results/views/document.hpp"
#include "results/views/page/profile_sections.hpp"

namespace results {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t lines_around = 3;
constexpr std::uintmax_t largest_source = 16 << 20;
constexpr std::size_t widest_line = 200;

// A stored profile can name any path, so what a link leads to must be a Go source too.
std::ifstream open_source(const fs::path& path) {
  std::error_code error;
  const fs::path file = fs::canonical(path, error);
  if (error || !fs::is_regular_file(file, error) || fs::file_size(file, error) > largest_source) return {};
  return file.extension() == path.extension() ? std::ifstream(file) : std::ifstream();
}

// With -trimpath, a file's path starts with its module's. That of the current folder is at hand.
fs::path within_module(const std::string& file) {
  std::ifstream module = open_source("go.mod");
  for (std::string line, word, name; std::getline(module, line);) {
    if (std::istringstream(line) >> word >> name && word == "module" && file.starts_with(name + '/'))
      return file.substr(name.size() + 1);
  }
  return file;
}

std::string line_html(std::uint64_t number, std::string line, bool marked) {
  if (line.ends_with('\r')) line.pop_back();
  const std::size_t indent = std::min(line.find_first_not_of('\t'), line.size());
  std::replace(line.begin(), line.end(), '\t', ' ');
  return fmt::format("<{0}><i>{1:5} </i> {2}{3}</{0}>", marked ? "mark" : "span", number,
                     std::string(std::min(4 * indent, widest_line), ' '),
                     html_escaped(shortened(printable(line.substr(indent)), widest_line)));
}

}  // namespace

std::string source_section(const ProfileFinding& finding) {
  if (finding.line == 0 || !finding.file.ends_with(".go") || finding.file.find('\0') != std::string::npos)
    return "";
  std::ifstream source = open_source(within_module(finding.file));
  std::string lines;
  std::uint64_t number = 0;
  for (std::string line; number < finding.line + lines_around && std::getline(source, line);) {
    if (++number + lines_around >= finding.line) lines += line_html(number, line, number == finding.line);
  }
  if (number < finding.line) return "";
  return fmt::format(R"(<pre class="source" title="{}, as it was when this page was written">{}</pre>)",
                     html_escaped(finding.file), lines);
}

}  // namespace results
