// The cost by function, for people.
#pragma once

#include <string>

#include "results/model/measurement.hpp"
#include "results/model/output.hpp"

namespace results {

// A call tree for each measurement.
std::string write_functions_table(Runs runs, Style style = {});
std::string write_functions_markdown(Runs runs, Style style = {});

// The functions that changed, ranked.
std::string write_function_changes_table(const Comparison& comparison, Style style = {});
std::string write_function_changes_markdown(const Comparison& comparison, Style style = {});

// A page's section of flame graphs and tables, or nothing if there is no cost by function.
std::string functions_section(Measurements measurements);
std::string function_changes_section(const Comparison& comparison);

}  // namespace results
