#include "results/formats/fields.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>

#include "results/model/text.hpp"

namespace results {
namespace {

// The shortest text that reads back as the same number.
std::string number_text(const Value& value) {
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return std::to_string(*count);
  const auto& number = std::get<std::optional<double>>(value);
  return number && std::isfinite(*number) ? fmt::format(FMT_COMPILE("{}"), *number) : "";
}

// A spreadsheet runs a cell that starts so, even after spaces or inside quotes.
bool is_formula(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of(" \"");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(cell[first]) != std::string_view::npos;
}

std::string csv_text(std::string_view raw) {
  const std::string whole = printable(raw);
  std::string text;
  // Where a spreadsheet's separator is the semicolon, a cell also starts after one.
  for (std::string_view rest = whole; !rest.empty();) {
    const std::string_view cell = rest.substr(0, std::min(rest.find(';'), rest.size()) + 1);
    text.append(is_formula(cell) ? "'" : "") += cell;
    rest.remove_prefix(cell.size());
  }

  if (text.find_first_of(",\";") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

Fields fields_of(const Row& row) {
  return {{"run_id", row.run_id},
          {"label", row.label},
          {"arch", row.arch},
          {"cpu_model", row.cpu_model},
          {"runtime", row.runtime},
          {"runtime_version", row.runtime_version},
          {"scenario", row.scenario},
          {"goroutines", row.goroutines},
          {"procs", row.procs},
          {"buffer", row.buffer},
          {"working_set", row.working_set},
          {"phase", row.phase},
          {"metric", row.metric},
          {"value", row.reading.value()},
          {"low", row.reading.low()},
          {"high", row.reading.high()},
          {"per", row.per},
          {"method", row.method},
          {"status", name_of(row.reading.status())}};
}

std::string csv_header(const Fields& fields) {
  std::string line;
  for (const Field& field : fields) line.append(field.name) += ',';
  line.back() = '\n';
  return line;
}

std::string csv_line(const Fields& fields) {
  std::string line;
  for (const Field& field : fields) {
    const auto* text = std::get_if<std::string_view>(&field.value);
    line.append(text ? csv_text(*text) : number_text(field.value)) += ',';
  }
  line.back() = '\n';
  return line;
}

}  // namespace results
