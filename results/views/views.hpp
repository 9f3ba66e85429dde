// The ways of laying measurements out for people. The table, Markdown and the page share them.
#pragma once

#include <span>

#include "results/model/measurement.hpp"
#include "results/model/output.hpp"
#include "results/views/document.hpp"

namespace results {

std::string write_table(Runs runs, Style style = {});
std::string write_markdown(Runs runs, Style style = {});
std::string write_html(Runs runs, Style style = {});

std::string write_comparison_table(const Comparison& comparison, Style style = {});
std::string write_comparison_markdown(const Comparison& comparison, Style style = {});
std::string write_comparison_html(const Comparison& comparison, Style style = {});

// Chooses among the views below by how much there is to show.
Document overview(std::span<const Run> runs);

// One workload in full. Several runtimes, architectures or machines stand under each other, with ratios to
// the first.
void add_workload(Document& document, Measurements measurements);

// One line for each measurement.
void add_summary(Document& document, Measurements measurements);

// The gate's outcome, the sides, and what differs between them.
Document comparison_head(const Comparison& comparison);

// The figures of each match, and what only one side has.
void add_contrasts(Document& document, const Comparison& comparison);

// Where the measurements ran, a line for each CPU.
void add_machines(Document& document, Measurements measurements);

// What these measurements do not mean, where their names could mislead.
void add_caveats(Document& document, Measurements measurements, std::string_view mark = {});

// Why figures are missing or in doubt, each reason once.
enum class Detail { full, summary };
void add_reasons(Document& document, Measurements measurements, Detail detail = Detail::full);

// Says so if a run was cut short, or there is nothing to show.
void add_completeness(Document& document, std::span<const Run> runs);

}  // namespace results
