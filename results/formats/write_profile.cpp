#include <cmath>
#include <map>
#include <tuple>

#include "results/formats/json.hpp"
#include "results/formats/pprof.hpp"
#include "results/formats/profile_formats.hpp"
#include "results/model/measurement.hpp"

namespace results {
namespace {

Fields fields_of(const Profile& profile, const ProfileRow& row) {
  return {{"run_id", profile.run_id},
          {"label", profile.label},
          {"program", profile.program},
          {"runtime_version", profile.runtime_version},
          {"group", row.group},
          {"name", row.name},
          {"metric", row.metric},
          {"value", row.reading.value()},
          {"low", row.reading.low()},
          {"high", row.reading.high()},
          {"status", name_of(row.reading.status())}};
}

Json json_of(const Profile& profile, const ProfileRow& row) {
  Json json = results::json_of(fields_of(profile, row));
  if (!row.reading.reason().empty()) json["reason"] = row.reading.reason();
  if (row.withdrawn) {
    json["withdrawn_value"] = results::json_of(row.withdrawn->value);
    json["withdrawn_low"] = results::json_of(row.withdrawn->low);
    json["withdrawn_high"] = results::json_of(row.withdrawn->high);
  }
  return json;
}

Json json_of(const ProfileFinding& finding) {
  Json json{{"cause", finding.cause}};
  if (!finding.site.empty()) json["site"] = finding.site;
  json["text"] = finding.text;
  if (!finding.file.empty()) json["file"] = finding.file;
  if (finding.line != 0) json["line"] = finding.line;
  return json;
}

Json json_of(const Period& period) {
  Json longest = Json::object();
  for (std::size_t layer = 0; layer < kLayerCount; ++layer) {
    if (period.longest_ns[layer] > 0)
      longest[std::string(kLayerNames[layer])] = results::json_of(period.longest_ns[layer]);
  }
  Json json = results::json_of(Fields{{"start", period.start},
                                      {"seconds", period.seconds},
                                      {"ready", period.ready},
                                      {"busy_procs", period.busy_procs}});
  json["longest_ns"] = std::move(longest);
  return json;
}

Json json_of(const Moment& moment) {
  Json json =
      results::json_of(Fields{{"start", moment.start}, {"seconds", moment.seconds}, {"cause", moment.cause}});
  json["holders"] = moment.holders;
  return json;
}

// Each frame is written once, and a stack is a list of their places.
class FrameTable {
 public:
  Json json_of(const Stack& stack, const char* value_key) {
    Json places = Json::array();
    for (const Frame& frame : stack.frames) {
      const auto [place, is_new] = places_.try_emplace(
          {frame.function.id(), frame.file.id(), frame.line, frame.inlined, frame.start_line},
          frames_.size());
      if (is_new) frames_.push_back(frame);
      places.push_back(place->second);
    }
    Json json{{value_key, results::json_of(stack.values.front())}, {"labels", Json::object()}};
    for (const auto& [name, text] : stack.labels) json["labels"][name] = text;
    json["frames"] = std::move(places);
    return json;
  }

  void add_to(JsonDocument& document) const {
    document.add_list("frames");
    for (const Frame& frame : frames_) {
      Json json{{"function", frame.function.str()},
                {"file", frame.file.str()},
                {"line", frame.line},
                {"inlined", frame.inlined}};
      if (frame.start_line != 0) json["start_line"] = frame.start_line;
      document.add_element(json);
    }
  }

 private:
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, bool, std::uint32_t>, std::size_t> places_;
  std::vector<Frame> frames_;
};

// One entry of "runs", filled in as a JsonDocument is.
struct RunEntry {
  Json json;

  void add(const char* key, const Json& value) { json[key] = value; }
  void add_list(const char* key) { add(key, Json::array()); }
  void add_element(const Json& value) { json.back().push_back(value); }
};

template <typename Object, typename Items>
void add_list(Object& object, const char* key, const Items& items) {
  object.add_list(key);
  for (const auto& item : items) object.add_element(json_of(item));
}

template <typename Object>
void add_head(Object& object, const Profile& profile) {
  object.add("tool", results::json_of(profile.tool));
  object.add("machine", results::json_of(profile.machine));
  object.add("sampling", results::json_of(profile.sampling));
  object.add("notes", profile.notes);
  object.add("verdict", profile.verdict);
  add_list(object, "findings", profile.findings);
}

template <typename Object>
void add_details(Object& object, const Profile& profile, FrameTable& frames) {
  add_list(object, "moments", profile.moments);
  add_list(object, "timeline", profile.timeline);
  object.add_list("stacks");
  for (const Stack& stack : profile.stacks) object.add_element(frames.json_of(stack, "cpu_ns"));
  object.add_list("waits");
  for (const Stack& stack : profile.waits) object.add_element(frames.json_of(stack, "wait_ns"));
}

void add_rows(JsonDocument& document, const char* key, Profiles profiles) {
  document.add_list(key);
  for (const Profile& profile : profiles) {
    for (const ProfileRow& row : profile.rows) document.add_element(json_of(profile, row));
  }
}

JsonDocument new_document() {
  JsonDocument document;
  document.add("kind", "profile");
  document.add("schema", schema);
  return document;
}

}  // namespace

std::string write_profiles_csv(Profiles runs, Style /*style*/) {
  std::string text = csv_header(fields_of(runs.front(), {{}, {}, {}, Reading::unavailable("none")}));
  for (const Profile& profile : runs) {
    for (const ProfileRow& row : profile.rows) text += csv_line(fields_of(profile, row));
  }
  return text;
}

std::string write_profile_json(const Profile& profile, Style /*style*/) {
  JsonDocument document = new_document();
  FrameTable frames;
  add_head(document, profile);
  add_rows(document, "results", {&profile, 1});
  add_details(document, profile, frames);
  frames.add_to(document);
  return std::move(document).text();
}

std::string json_of_runs(Profiles runs, Profiles pools, const std::vector<std::string>& verdict) {
  JsonDocument document = new_document();
  FrameTable frames;
  document.add("verdict", verdict);
  document.add_list("findings");
  for (const Profile& pool : pools) {
    for (const ProfileFinding& finding : pool.findings) {
      Json json = json_of(finding);
      json["label"] = pool.label;
      document.add_element(json);
    }
  }
  add_rows(document, "pooled", pools);
  add_rows(document, "results", runs);
  document.add_list("runs");
  for (const Profile& profile : runs) {
    RunEntry entry{{{"run_id", profile.run_id}, {"label", profile.label}}};
    add_head(entry, profile);
    add_details(entry, profile, frames);
    document.add_element(entry.json);
  }
  frames.add_to(document);
  return std::move(document).text();
}

std::string write_profile_pprof(const Profile& profile, Style /*style*/) {
  const auto fact = [&](const char* name) { return fact_number(profile.sampling, name).value_or(0); };
  // Anything else is no time that pprof could hold.
  const auto whole_ns = [](double ns) { return ns > 0 && ns < 9e18 ? std::llround(ns) : 0; };
  // Release 0.2.0 stored no period.
  const double mean_period = 1e9 * profile.total("cpu_seconds").value().value_or(0) / fact("samples");
  StackProfile head{{}, 0, {}, profile.program, profile.verdict, whole_ns(1e9 * fact("wall_seconds"))};
  return cpu_pprof_bytes(std::move(head), {profile.stacks, profile.waits,
                                           whole_ns(fact("period_ns") > 0 ? fact("period_ns") : mean_period),
                                           whole_ns(fact("started_unix_ns"))});
}

}  // namespace results
