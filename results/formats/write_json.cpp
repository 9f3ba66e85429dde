#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/formats/fields.hpp"
#include "results/formats/writers.hpp"

namespace results {
namespace {

std::string json_row(const Row& row) {
  std::string text = "{" + json_members(fields_of(row)) + ", \"samples\": [";
  for (const double sample : row.reading.samples()) {
    if (std::isfinite(sample))
      text.append(text.ends_with('[') ? "" : ", ") += json_value(std::optional(sample));
  }
  text += ']';
  if (!row.reading.reason().empty()) text += ", " + json_members({{"reason", row.reading.reason()}});
  if (row.quiet_floor) text += ", " + json_members({{"quiet_floor", row.quiet_floor}});
  if (!row.distribution.empty()) {
    text += ", \"distribution\": [";
    for (const Percentile& point : row.distribution)
      text += fmt::format("{}[{}, {}]", text.ends_with('[') ? "" : ", ", point.share, point.ns);
    text += ']';
  }
  if (const auto& old = row.withdrawn) {
    text += fmt::format(", {}, \"withdrawn_samples\": [{}]",
                        json_members({{"withdrawn_value", std::optional(old->estimate.value)},
                                      {"withdrawn_low", old->estimate.low},
                                      {"withdrawn_high", old->estimate.high}}),
                        fmt::join(old->samples, ", "));
  }
  return text + '}';
}

Facts shared_facts(Runs runs, Facts Run::*kind) {
  Facts shared = runs.empty() ? Facts{} : runs.front().*kind;
  for (const Run& run : runs) {
    std::erase_if(shared, [&facts = run.*kind](const auto& fact) {
      const auto same = facts.find(fact.first);
      return same == facts.end() || same->second != fact.second;
    });
  }
  return shared;
}

// Several runs still make one document with one list of rows. This says how many of them are each run's.
std::string json_runs(Runs runs) {
  std::vector<std::string> entries;
  for (const Run& run : runs) {
    entries.push_back(fmt::format(R"({{"tool": {}, "machine": {}, "complete": {}, "rows": {}}})",
                                  json_object(run.tool), json_object(run.machine), run.complete,
                                  run.rows.size()));
  }
  return json_lines(entries);
}

}  // namespace

std::string write_json(Runs runs, Style /*style*/) {
  std::string text =
      fmt::format("{{\n  \"schema\": {},\n  \"tool\": {},\n  \"machine\": {},\n  \"complete\": {},\n", schema,
                  json_object(shared_facts(runs, &Run::tool)), json_object(shared_facts(runs, &Run::machine)),
                  std::all_of(runs.begin(), runs.end(), [](const Run& run) { return run.complete; }));
  if (runs.size() > 1) text += "  \"runs\": " + json_runs(runs) + ",\n";
  text += "  \"results\": [";
  for (const Run& run : runs) {
    for (const Row& row : run.rows) add_json_line(text, json_row(row));
  }
  end_json_lines(text);
  return std::move(text) + "\n}\n";
}

}  // namespace results
