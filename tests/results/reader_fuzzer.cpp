// Whatever the bytes, they are refused, or they survive a round trip, every writer and a comparison.
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "results/compare/compare.hpp"
#include "results/formats/reader.hpp"
#include "results/writers.hpp"

namespace {

void compare(const std::vector<results::Run>& runs, std::string_view metric) {
  std::vector<results::Side> sides = results::sides_by_label(runs);
  if (sides.size() < 2) sides.assign(2, {"same", results::measurements_of(runs)});
  results::Comparison comparison;
  try {
    comparison = results::compare(std::move(sides), metric);
    comparison.gate = results::gate_of(comparison, 0.03);
  } catch (const std::invalid_argument&) {
    if (comparison.matches.empty()) return;
  }
  for (const auto& format : results::comparison_formats) format.write(comparison, {});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  std::vector<results::Run> runs;
  try {
    runs = results::read_runs({reinterpret_cast<const char*>(bytes), size});
  } catch (const std::invalid_argument&) {
    return 0;
  }
  if (results::read_runs(results::write_json(runs)) != runs) std::abort();
  for (const auto& format : results::run_formats) {
    try {
      format.write(runs, {});
    } catch (const std::invalid_argument&) {
      if (format.name != "pprof") throw;  // it alone refuses results that have no functions
    }
  }
  compare(runs, size % 2 == 0 ? "" : "ns");
  return 0;
}
