#include <algorithm>

#include "results/formats/formats.hpp"
#include "results/formats/functions.hpp"
#include "results/formats/json.hpp"
#include "results/model/meanings.hpp"

namespace results {
namespace {

Json json_row(const Row& row) {
  Json json = json_of(fields_of(row));
  json["samples"] = json_list(row.reading.samples());
  if (!row.reading.reason().empty()) json["reason"] = row.reading.reason();
  if (const std::string_view caveat = caveat_of(row); !caveat.empty()) json["note"] = caveat;
  if (row.quiet_floor) json["quiet_floor"] = json_of(row.quiet_floor);
  for (const Percentile& point : row.distribution) {
    json["distribution"].push_back(Json::array({json_of(point.share), json_of(point.ns)}));
  }
  if (const auto& old = row.withdrawn) {
    json["withdrawn_value"] = json_of(old->estimate.value);
    json["withdrawn_low"] = json_of(old->estimate.low);
    json["withdrawn_high"] = json_of(old->estimate.high);
    json["withdrawn_samples"] = json_list(old->samples);
  }
  return json;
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

}  // namespace

std::string write_json(Runs runs, Style /*style*/) {
  JsonDocument document;
  document.add("schema", schema);
  document.add("tool", json_of(shared_facts(runs, &Run::tool)));
  document.add("machine", json_of(shared_facts(runs, &Run::machine)));
  document.add("complete",
               std::all_of(runs.begin(), runs.end(), [](const Run& run) { return run.complete; }));
  // Several runs still make one list of rows. This says how many of them are each run's.
  if (runs.size() > 1) {
    document.add_list("runs");
    for (const Run& run : runs) {
      document.add_element({{"tool", json_of(run.tool)},
                            {"machine", json_of(run.machine)},
                            {"complete", run.complete},
                            {"rows", run.rows.size()}});
    }
  }
  document.add_list("results");
  for (const Run& run : runs) {
    for (const Row& row : run.rows) document.add_element(json_row(row));
  }
  add_stored_calls(document, runs);
  return std::move(document).text();
}

}  // namespace results
