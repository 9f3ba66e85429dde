#include "results/views/flame_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "results/model/text.hpp"
#include "results/views/document.hpp"

namespace results {
namespace {

// Browsers flatten elements that nest some hundreds deep. Deeper frames count towards the last one shown.
constexpr std::size_t deepest = 100;
// A bar with a smaller share is under a pixel wide. It counts towards its caller.
constexpr double narrowest = 0.0005;

constexpr std::string_view style_sheet = R"(
.flame { margin-block: .6rem; font: 12px/19px system-ui, sans-serif; color: #1c2128; }
.flame div { display: flex; flex-wrap: wrap; align-content: start; align-items: start; min-width: 0; }
.flame span {
  flex: 0 0 100%; min-width: 0; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; text-indent: 3px;
  cursor: pointer; box-shadow: inset -1px -1px var(--paper, #fff);
}
.flame span:hover { filter: brightness(.9); }
.flame .inlined { font-style: italic; }
.flame .zoomed { width: 100% !important; }
.flame .above > div:not(.zoomed) { display: none; }
)";

constexpr std::string_view script = R"(
document.addEventListener('click', event => {
  const graph = event.target.closest('.flame');
  if (!graph || event.target.tagName !== 'SPAN') return;
  for (const bar of graph.querySelectorAll('.zoomed')) bar.classList.remove('zoomed', 'above');
  for (let bar = event.target.parentNode; bar !== graph; bar = bar.parentNode) {
    bar.classList.add('zoomed');
    bar.classList.toggle('above', bar !== event.target.parentNode);
  }
});
)";

enum Side { before_side, after_side };

struct Bar {
  std::string_view name;
  bool inlined = false;
  std::array<double, 2> own{};
  std::array<double, 2> with_callees{};
  double width = 0;
  std::map<std::string_view, std::size_t> callees{};
};

class Graph {
 public:
  Graph(const FlameStyle& style, bool differential)
      : style_(style), differential_(differential), bars_{{style.root}} {}

  void add(std::span<const Stack> stacks, Side side) {
    for (const Stack& stack : stacks) {
      const double value = stack.values.at(style_.column);
      if (!std::isfinite(value) || value <= 0) continue;
      std::size_t bar = 0;
      for (const Frame& frame : std::span(stack.frames).first(std::min(stack.frames.size(), deepest))) {
        bar = bars_[bar].callees.try_emplace(frame.function, bars_.size()).first->second;
        if (bar == bars_.size()) bars_.push_back({frame.function, frame.inlined});
      }
      bars_[bar].own[side] += value;
    }
  }

  std::string html() {
    add_up();
    if (bars_.front().width <= 0) return "";
    std::string page = "<div class=\"flame\">";
    write(page, bars_.front(), bars_.front().width);
    return page + "</div>\n";
  }

 private:
  // A callee always comes after its caller.
  void add_up() {
    // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile libstdc++'s reverse view
    for (auto bar = bars_.rbegin(); bar != bars_.rend(); ++bar) {
      bar->with_callees = bar->own;
      bar->width = std::max(bar->own[before_side], bar->own[after_side]);
      largest_change_ = std::max(largest_change_, std::abs(bar->own[after_side] - bar->own[before_side]));
      for (const auto& [name, index] : bar->callees) {
        bar->width += bars_[index].width;
        for (const Side side : {before_side, after_side})
          bar->with_callees[side] += bars_[index].with_callees[side];
      }
    }
  }

  [[nodiscard]] std::string colour(const Bar& bar) const {
    if (!differential_) {
      unsigned hash = 0;  // the same name has the same colour in every graph
      for (const char c : bar.name) hash = hash * 31 + static_cast<unsigned char>(c);
      return fmt::format("hsl({} 85% {}%)", 18 + hash % 32, bar.inlined ? 82 : 72);
    }
    const double change = bar.own[after_side] - bar.own[before_side];
    const double strength = largest_change_ > 0 ? std::sqrt(std::abs(change) / largest_change_) : 0;
    return fmt::format("hsl({} {:.0f}% {:.0f}%)", change > 0 ? 4 : 210, 90 * strength, 88 - 20 * strength);
  }

  [[nodiscard]] std::string description(const Bar& bar) const {
    const auto text = [&](const std::array<double, 2>& values) {
      return (differential_ ? style_.value_text(values[before_side]) + " → " : "") +
             style_.value_text(values[after_side]);
    };
    const double all = bars_.front().with_callees[after_side];
    return fmt::format(
        "{}{}: {}{}; own code {}", bar.name, bar.inlined ? " (inlined)" : "", text(bar.with_callees),
        differential_ ? "" : ", " + percent_text(bar.with_callees[after_side] / all), text(bar.own));
  }

  void write(std::string& page, const Bar& bar, double caller_width) const {
    // Rounded down, or the last callee could wrap to a new line.
    page +=
        fmt::format(R"(<div style="width:{:.2f}%"><span{} style="background:{}" title="{}">{}</span>)",
                    std::floor(bar.width / caller_width * 1e4) / 100, bar.inlined ? " class=\"inlined\"" : "",
                    colour(bar), html_escaped(description(bar)), html_escaped(bar.name));
    std::vector<const Bar*> callees;
    for (const auto& [name, index] : bar.callees) {
      if (bars_[index].width >= narrowest * bars_.front().width) callees.push_back(&bars_[index]);
    }
    std::stable_sort(callees.begin(), callees.end(),
                     [](const Bar* one, const Bar* other) { return one->width > other->width; });
    for (const Bar* callee : callees) write(page, *callee, bar.width);
    page += "</div>";
  }

  const FlameStyle& style_;
  bool differential_;
  std::vector<Bar> bars_;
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
  return fmt::format("<style>{}</style>\n<script>{}</script>\n", style_sheet, script);
}

}  // namespace results
