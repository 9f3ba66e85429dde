// The forms in which results can be written. Each writer returns one whole document.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "results/record.hpp"

namespace results {

struct Style {
  bool colour = false;
};

template <typename Input>
struct Format {
  std::string_view name;
  std::string (*write)(Input, Style);
};

using Runs = std::span<const Run>;

std::string write_table(Runs runs, Style style = {});
std::string write_csv(Runs runs, Style style = {});
std::string write_json(Runs runs, Style style = {});
std::string write_markdown(Runs runs, Style style = {});

inline constexpr Format<Runs> run_formats[] = {
    {"table", write_table}, {"csv", write_csv}, {"json", write_json}, {"markdown", write_markdown}};

}  // namespace results
