// The tables by function, which the terminal, Markdown and the page share.
#pragma once

#include "results/model/breakdown.hpp"
#include "results/model/comparison.hpp"
#include "results/views/document.hpp"

namespace results {

std::string functions_title(const Cohort& cohort);
void add_call_tree(Document& document, const Cohort& cohort);

std::string changes_title(const Comparison& comparison, const Entry& base, const Entry& entry);
void add_function_changes(Document& document, const Cohort& base, const Cohort& other);

// Why a cohort's functions lack counts or times, or may not be trusted.
void add_function_notes(Document& document, const Cohort& cohort, const Breakdown& breakdown);

}  // namespace results
