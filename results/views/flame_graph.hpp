// Flame graphs as HTML that needs no network. Callers are above their callees, the widest first.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/model/stacks.hpp"

namespace results {

struct FlameStyle {
  std::string root = "all";                       // the name of the bar on top
  std::size_t column = 0;                         // of the stacks' values
  std::function<std::string(double)> value_text;  // with its unit: "12.5 ns"
  std::string id{};                               // for a FlameLink
  std::function<bool(const Stack&)> shows{};      // all, if empty

  // A bar has a kind's colour if nearly all of its value is of that kind, and is grey if not. Without kinds,
  // colours only tell neighbours apart.
  struct Kind {
    std::string_view title;
    std::string_view colour;
  };
  std::vector<Kind> kinds{};
  std::function<std::size_t(const Stack&)> kind_of{};
};

// Empty if the stacks have no positive value. Frames of one name under one caller are one bar.
std::string flame_graph(std::span<const Stack> stacks, const FlameStyle& style);

// A function's own code is as wide as on the side where it costs more, so what vanished still shows. It is
// red where it grew and blue where it shrank.
std::string differential_flame_graph(std::span<const Stack> before, std::span<const Stack> after,
                                     const FlameStyle& style);

// The <style> and <script> elements, for a page to hold once. Without the script, a click does not zoom.
std::string flame_graph_assets();

// A box that searches the page's flame graphs and the rows of its tables that link to them.
std::string flame_search_box();

}  // namespace results
