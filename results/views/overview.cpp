// The table and its Markdown form.
#include "results/views/views.hpp"

namespace results {
namespace {

constexpr std::size_t most_workloads_in_full = 2;
constexpr std::size_t most_measurements_in_full = 10;

Document comparison_view(const Comparison& comparison) {
  Document document = comparison_head(comparison);
  add_contrasts(document, comparison);
  return document;
}

}  // namespace

Document overview(std::span<const Run> runs) {
  const std::vector<Measurement> measurements = measurements_of(runs);
  const auto workloads = by_workload(measurements);
  Document document;
  if (workloads.size() > most_workloads_in_full || measurements.size() > most_measurements_in_full) {
    add_summary(document, measurements);
  } else {
    for (const auto& variants : workloads) add_workload(document, variants);
  }
  add_completeness(document, runs);
  return document;
}

std::string write_table(Runs runs, Style style) { return terminal_text(overview(runs), style.colour); }

std::string write_markdown(Runs runs, Style /*style*/) { return markdown_text(overview(runs)); }

std::string write_comparison_table(const Comparison& comparison, Style style) {
  return terminal_text(comparison_view(comparison), style.colour);
}

std::string write_comparison_markdown(const Comparison& comparison, Style /*style*/) {
  return markdown_text(comparison_view(comparison));
}

}  // namespace results
