// The forms in which results can be written. Each writer returns one whole document.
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
};

using Runs = std::span<const Run>;

std::string write_table(Runs runs, Style style = {});
std::string write_csv(Runs runs, Style style = {});
std::string write_json(Runs runs, Style style = {});
std::string write_markdown(Runs runs, Style style = {});
std::string write_benchstat(Runs runs, Style style = {});
std::string write_gbench(Runs runs, Style style = {});
std::string write_html(Runs runs, Style style = {});

inline constexpr Format<Runs> run_formats[] = {{"table", write_table},
                                               {"csv", write_csv},
                                               {"json", write_json},
                                               {"markdown", write_markdown},
                                               {"benchstat", write_benchstat},
                                               {"gbench", write_gbench},
                                               {"html", write_html}};

struct Comparison;

std::string write_comparison_table(const Comparison& comparison, Style style = {});
std::string write_comparison_csv(const Comparison& comparison, Style style = {});
std::string write_comparison_json(const Comparison& comparison, Style style = {});
std::string write_comparison_markdown(const Comparison& comparison, Style style = {});
std::string write_comparison_html(const Comparison& comparison, Style style = {});

inline constexpr Format<const Comparison&> comparison_formats[] = {{"table", write_comparison_table},
                                                                   {"csv", write_comparison_csv},
                                                                   {"json", write_comparison_json},
                                                                   {"markdown", write_comparison_markdown},
                                                                   {"html", write_comparison_html}};

}  // namespace results
