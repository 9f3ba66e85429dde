#include "results/model/meanings.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace results {
namespace {

constexpr std::string_view new_switching =
    "switching includes stack growth, cgo and system calls, and no channel operation that does not block";

// Oldest first, and within a release the most specific last. CHANGELOG.md lists them too.
constexpr Change changes[] = {
    {"0.2.0", "", metrics::ns.name, "times include the workload's rare slow paths"},
    {"0.2.0", "", metrics::cycles.name, "times include the workload's rare slow paths"},
    {"0.2.0", "", metrics::resident_bytes.name, "resident_bytes leaves out a fixed overhead"},
    {"0.2.0", "select", "", "select always parks in the select"},
    {"0.2.0", "chan-buffered", "", "chan-buffered has one consumer"},
    {"0.3.0", "", metrics::ns.name, "times include what the runtime's own threads take"},
    {"0.3.0", "", metrics::cycles.name, "times include what the runtime's own threads take"},
    {"0.3.0", "profile", metrics::cpu_share.name, new_switching},
    {"0.3.0", "profile", metrics::ns_per_switch.name, new_switching},
    {"0.3.0", "profile", metrics::switching_ns_per_op.name, new_switching},
};

struct Caveat {
  std::string_view runtime;
  std::string_view scenario;
  std::string_view text;
};

constexpr Caveat caveats[] = {
    {"gmp", "stack-growth",
     "gmp's stack-growth is only the trip to g0 and back: it copies no stack, so Go's costs far more"},
};

std::array<unsigned, 3> numbers_of(std::string_view release) {
  std::array<unsigned, 3> numbers{};
  const char* next = release.data();
  const char* end = next + release.size();
  for (unsigned& number : numbers) {
    next = std::from_chars(next, end, number).ptr;
    if (next == end || *next++ != '.') break;
  }
  return numbers;
}

}  // namespace

bool is_older(const Run& run, std::string_view release) {
  return numbers_of(fact_text(run.tool, "version")) < numbers_of(release);
}

const Change* meaning_of(const Measurement& measurement, std::string_view metric) {
  const Change* last = nullptr;
  for (const Change& change : changes) {
    if ((change.scenario.empty() || change.scenario == measurement.about().scenario) &&
        (change.metric.empty() || change.metric == metric) && !is_older(*measurement.run, change.release)) {
      last = &change;
    }
  }
  return last;
}

const Change* change_between(const Change* a, const Change* b) {
  if (a == b) return nullptr;
  return a == nullptr ? b : b == nullptr ? a : std::max(a, b);
}

std::string_view caveat_of(const Row& row) {
  for (const Caveat& caveat : caveats) {
    if (caveat.runtime == row.runtime && caveat.scenario == row.scenario) return caveat.text;
  }
  return "";
}

}  // namespace results
