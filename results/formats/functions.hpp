// The cost by function, for other programs. docs/functions.md describes each form.
#pragma once

#include "results/formats/fields.hpp"
#include "results/model/output.hpp"

namespace results {

class JsonDocument;

// The columns of a row up to `phase`, which name its measurement.
Fields measurement_fields(const Row& row);

// The member "functions" of stored results, if any measurement has calls.
void add_stored_calls(JsonDocument& document, Runs runs);

std::string write_functions_csv(Runs runs, Style style = {});

// Throws std::invalid_argument if there is nothing to write.
std::string write_pprof(Runs runs, Style style = {});

std::string write_function_changes_csv(const Comparison& comparison, Style style = {});
std::string write_function_changes_json(const Comparison& comparison, Style style = {});

}  // namespace results
