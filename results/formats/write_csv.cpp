#include "results/formats/fields.hpp"
#include "results/formats/formats.hpp"

namespace results {

std::string write_csv(Runs runs, Style /*style*/) {
  std::string text = csv_header(fields_of(Row{}));
  for (const Run& run : runs) {
    for (const Row& row : run.rows) text += csv_line(fields_of(row));
  }
  return text;
}

}  // namespace results
