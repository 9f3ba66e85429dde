// The tables of the forms in which results can be written.
#pragma once

#include "results/formats/formats.hpp"
#include "results/views/views.hpp"

namespace results {

inline constexpr Format<Runs> run_formats[] = {{"table", write_table},
                                               {"csv", write_csv},
                                               {"json", write_json},
                                               {"markdown", write_markdown},
                                               {"benchstat", write_benchstat},
                                               {"gbench", write_gbench},
                                               {"html", write_html}};

inline constexpr Format<const Comparison&> comparison_formats[] = {{"table", write_comparison_table},
                                                                   {"csv", write_comparison_csv},
                                                                   {"json", write_comparison_json},
                                                                   {"markdown", write_comparison_markdown},
                                                                   {"html", write_comparison_html}};

}  // namespace results
