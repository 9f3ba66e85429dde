// The tables of the forms in which results can be written.
#pragma once

#include "results/formats/formats.hpp"
#include "results/formats/functions.hpp"
#include "results/views/functions.hpp"
#include "results/views/views.hpp"

namespace results {

inline constexpr Format<Runs> run_formats[] = {{"table", write_table, write_functions_table},
                                               {"csv", write_csv, write_functions_csv},
                                               {"json", write_json},
                                               {"markdown", write_markdown, write_functions_markdown},
                                               {"benchstat", write_benchstat},
                                               {"gbench", write_gbench},
                                               {"html", write_html},
                                               {"pprof", write_pprof}};

inline constexpr Format<const Comparison&> comparison_formats[] = {
    {"table", write_comparison_table, write_function_changes_table},
    {"csv", write_comparison_csv, write_function_changes_csv},
    {"json", write_comparison_json, write_function_changes_json},
    {"markdown", write_comparison_markdown, write_function_changes_markdown},
    {"html", write_comparison_html}};

}  // namespace results
