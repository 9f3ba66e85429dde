// No tree is built, since that of a real server would take more memory than its stacks. Sorted, the stacks
// below any bar are neighbours.
#include "results/views/flame_graph.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "results/model/text.hpp"
#include "results/views/document.hpp"
#include "results/views/page/assets.hpp"

namespace results {
namespace {

// Browsers flatten elements that nest some hundreds deep. Deeper frames count towards the last one shown.
constexpr std::size_t deepest = 200;
// A bar with a smaller share is under a pixel wide. It counts towards its caller.
constexpr double narrowest = 0.0005;
constexpr double nearly_all = 0.9;
constexpr std::size_t most_lines_named = 4;
constexpr std::string_view mixed_colour = "#d3d7dc";

enum Side { before_side, after_side };
using Values = std::array<double, 2>;

struct Entry {
  const Stack* stack;
  Side side;
  double value;
  std::size_t kind;
  double width = 0;  // the first of the entries with one path has the width of them all

  [[nodiscard]] std::span<const Frame> path() const {
    return std::span(stack->frames).first(std::min(stack->frames.size(), deepest));
  }
};

using Entries = std::span<const Entry>;

bool path_before(const Entry& a, const Entry& b) {
  return std::ranges::lexicographical_compare(
      a.path(), b.path(), [](const Frame& x, const Frame& y) { return x.function.id() < y.function.id(); });
}

// The stacks that share their first `depth` functions.
struct Bar {
  Bar(Entries all, std::size_t frames) : entries(all), depth(frames) {
    for (const Entry& entry : entries) {
      width += entry.width;
      with_callees[entry.side] += entry.value;
      if (entry.path().size() == depth) own[entry.side] += entry.value;
    }
  }

  [[nodiscard]] const Frame& frame_in(const Entry& entry) const { return entry.stack->frames[depth - 1]; }
  [[nodiscard]] const Frame& frame() const { return frame_in(entries.front()); }

  Entries entries;
  std::size_t depth;
  double width = 0;
  Values own{};
  Values with_callees{};
};

// "pool.go:41", the costliest first.
std::vector<std::string> lines_of(const Bar& bar) {
  if (bar.depth == 0 || bar.frame().file.empty()) return {};
  std::map<std::uint32_t, double> values;
  for (const Entry& entry : bar.entries) values[bar.frame_in(entry).line] += entry.value;
  values.erase(0);
  std::vector<std::pair<std::uint32_t, double>> ranked(values.begin(), values.end());
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  const std::string& path = bar.frame().file.str();
  std::vector<std::string> lines;
  lines.reserve(ranked.size());
  for (const auto& [line, value] : ranked)
    lines.push_back(fmt::format("{}:{}", path.substr(path.rfind('/') + 1), line));
  return lines;
}

class Graph {
 public:
  Graph(const FlameStyle& style, bool differential) : style_(style), differential_(differential) {}

  void add(std::span<const Stack> stacks, Side side) {
    for (const Stack& stack : stacks) {
      const double value = stack.values.at(style_.column);
      if (!std::isfinite(value) || value <= 0 || (style_.shows && !style_.shows(stack))) continue;
      entries_.push_back({&stack, side, value, style_.kinds.empty() ? 0 : style_.kind_of(stack)});
    }
  }

  std::string html() {
    if (entries_.empty()) return "";
    set_widths();
    const Bar root(entries_, 0);
    whole_width_ = root.width;
    whole_value_ = root.with_callees[after_side];
    std::string page =
        fmt::format(R"({}<div class="flame"{}>)", legend(),
                    style_.id.empty() ? "" : fmt::format(R"( id="{}")", html_escaped(style_.id)));
    write(page, root, root.width);
    return std::move(page) + "</div>\n";
  }

 private:
  void set_widths() {
    std::stable_sort(entries_.begin(), entries_.end(), path_before);
    for (auto first = entries_.begin(); first != entries_.end();) {
      Values own{};
      auto end = first;
      for (; end != entries_.end() && !path_before(*first, *end); ++end) own[end->side] += end->value;
      first->width = std::max(own[before_side], own[after_side]);
      largest_change_ = std::max(largest_change_, std::abs(own[after_side] - own[before_side]));
      first = end;
    }
  }

  [[nodiscard]] std::string_view name_of(const Bar& bar) const {
    return bar.depth == 0 ? style_.root : bar.frame().function.str();
  }

  [[nodiscard]] std::string legend() const {
    if (style_.kinds.size() < 2) return "";
    std::set<std::size_t> present;
    for (const Entry& entry : entries_) present.insert(entry.kind);
    const auto item = [](const FlameStyle::Kind& kind) {
      return fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", kind.colour,
                         html_escaped(kind.title));
    };
    std::string text = R"(<p class="legend">)";
    for (const std::size_t kind : present) text += item(style_.kinds.at(kind));
    return text + item({"several of these", mixed_colour}) + "</p>\n";
  }

  [[nodiscard]] std::string colour(const Bar& bar, bool inlined) const {
    if (differential_) {
      const double change = bar.own[after_side] - bar.own[before_side];
      const double strength = largest_change_ > 0 ? std::sqrt(std::abs(change) / largest_change_) : 0;
      return fmt::format("hsl({} {:.0f}% {:.0f}%)", change > 0 ? 4 : 210, 90 * strength, 88 - 20 * strength);
    }
    if (style_.kinds.empty()) {
      unsigned hash = 0;  // the same name has the same colour in every graph
      for (const char c : name_of(bar)) hash = hash * 31 + static_cast<unsigned char>(c);
      return fmt::format("hsl({} 85% {}%)", 18 + hash % 32, inlined ? 82 : 72);
    }
    std::vector<double> values(style_.kinds.size());
    for (const Entry& entry : bar.entries) values.at(entry.kind) += entry.value;
    const auto most = std::max_element(values.begin(), values.end());
    return std::string(*most >= nearly_all * bar.with_callees[after_side]
                           ? style_.kinds[most - values.begin()].colour
                           : mixed_colour);
  }

  [[nodiscard]] std::string description(const Bar& bar, bool inlined,
                                        std::span<const std::string> lines) const {
    const auto text = [&](const Values& values) {
      return (differential_ ? style_.value_text(values[before_side]) + " → " : "") +
             style_.value_text(values[after_side]);
    };
    std::string title = html_escaped(fmt::format(
        "{}{}: {}{}; own code {}", name_of(bar), inlined ? " (inlined)" : "", text(bar.with_callees),
        differential_ ? "" : ", " + percent_text(bar.with_callees[after_side] / whole_value_),
        text(bar.own)));
    if (lines.empty()) return title;
    const auto named = lines.first(std::min(lines.size(), most_lines_named));
    return title + "&#10;" +
           html_escaped(
               fmt::format("{}{}", fmt::join(named, ", "), named.size() < lines.size() ? ", …" : ""));
  }

  [[nodiscard]] std::vector<Bar> callees_of(const Bar& bar) const {
    std::vector<Bar> callees;
    auto first = std::ranges::find_if(bar.entries,
                                      [&](const Entry& entry) { return entry.path().size() > bar.depth; });
    while (first != bar.entries.end()) {
      const Name function = first->path()[bar.depth].function;
      const auto end = std::find_if(first, bar.entries.end(), [&](const Entry& entry) {
        return entry.path()[bar.depth].function != function;
      });
      if (const Bar callee({first, end}, bar.depth + 1); callee.width >= narrowest * whole_width_)
        callees.push_back(callee);
      first = end;
    }
    std::sort(callees.begin(), callees.end(), [this](const Bar& a, const Bar& b) {
      return std::pair(-a.width, name_of(a)) < std::pair(-b.width, name_of(b));
    });
    return callees;
  }

  // What a FlameLink or a search can ask for. A callee that is too narrow to draw counts as own code.
  [[nodiscard]] std::string marks_of(const Bar& bar, const std::vector<std::string>& lines,
                                     const std::vector<Bar>& callees) const {
    if (style_.id.empty()) return "";
    std::set<std::string> marks(lines.begin(), lines.end());
    for (const Entry& entry : bar.entries) {
      if (entry.path().size() > bar.depth && !callees.empty()) continue;
      for (const auto& [name, text] : entry.stack->labels) marks.insert(fmt::format("{}={}", name, text));
    }
    return fmt::format(R"( data-marks="{}")", html_escaped(fmt::format("{}", fmt::join(marks, "|"))));
  }

  void write(std::string& page, const Bar& bar, double caller_width) const {
    const bool inlined = bar.depth > 0 && bar.frame().inlined;
    const std::vector<std::string> lines = lines_of(bar);
    const std::vector<Bar> callees = callees_of(bar);
    // Rounded down, or the last callee could wrap to a new line.
    page += fmt::format(R"(<div style="width:{:.2f}%"><span{}{} style="background:{}" title="{}">{}</span>)",
                        std::floor(bar.width / caller_width * 1e4) / 100, inlined ? " class=\"inlined\"" : "",
                        marks_of(bar, lines, callees), colour(bar, inlined), description(bar, inlined, lines),
                        html_escaped(name_of(bar)));
    for (const Bar& callee : callees) write(page, callee, bar.width);
    page += "</div>";
  }

  const FlameStyle& style_;
  bool differential_;
  std::vector<Entry> entries_;
  double whole_width_ = 0;
  double whole_value_ = 0;
  double largest_change_ = 0;
};

}  // namespace

std::string flame_graph(std::span<const Stack> stacks, const FlameStyle& style) {
  Graph graph(style, false);
  graph.add(stacks, after_side);
  return graph.html();
}

std::string differential_flame_graph(std::span<const Stack> before, std::span<const Stack> after,
                                     const FlameStyle& style) {
  Graph graph(style, true);
  graph.add(before, before_side);
  graph.add(after, after_side);
  return graph.html();
}

std::string flame_graph_assets() {
  return fmt::format("<style>{}</style>\n<script>{}</script>\n", assets::flame_style, assets::flame_script);
}

std::string flame_search_box() {
  return R"(<div class="search"><input id="search" type="search" aria-label="Search" )"
         R"(placeholder="Search for a function or a file"><span id="found" class="faint" role="status">)"
         "</span></div>\n";
}

}  // namespace results
