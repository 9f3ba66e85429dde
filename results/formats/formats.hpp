// The writers whose output is for other programs.
#pragma once

#include <string>

#include "results/model/output.hpp"

namespace results {

std::string write_csv(Runs runs, Style style = {});
std::string write_json(Runs runs, Style style = {});
std::string write_benchstat(Runs runs, Style style = {});
std::string write_gbench(Runs runs, Style style = {});

std::string write_comparison_csv(const Comparison& comparison, Style style = {});
std::string write_comparison_json(const Comparison& comparison, Style style = {});

class JsonDocument;

// What write_comparison_json writes, still open for more members.
JsonDocument comparison_document(const Comparison& comparison);

}  // namespace results
