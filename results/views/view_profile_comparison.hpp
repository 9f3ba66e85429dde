// Profiles set against each other, for people to read.
#pragma once

#include <string>
#include <vector>

#include "results/model/output.hpp"
#include "results/model/profile_comparison.hpp"
#include "results/views/document.hpp"

namespace results {

std::string write_profile_comparison_table(const ProfileComparison& comparison, Style style);
std::string write_profile_comparison_markdown(const ProfileComparison& comparison, Style style);
std::string write_profile_comparison_html(const ProfileComparison& comparison, Style style);

// Whether the sides are values of GOMAXPROCS.
bool varies_procs(const ProfileComparison& comparison);
// Which of them is best for what, a sentence each.
std::vector<std::string> best_procs(const ProfileComparison& comparison);
// Those sentences, and a row for each value.
void add_procs(Document& document, const ProfileComparison& comparison);

// A figure of a comparison with its unit.
Text profile_figure(const Pooled& figure);

}  // namespace results
