// What every writer has in common. Each returns one whole document.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "results/model/record.hpp"

namespace results {

struct Style {
  bool colour = false;
};

template <typename Input>
struct Format {
  std::string_view name;
  std::string (*write)(Input, Style);
  std::string (*write_functions)(Input, Style) = nullptr;  // if --functions changes it
};

using Runs = std::span<const Run>;

struct Comparison;

}  // namespace results
