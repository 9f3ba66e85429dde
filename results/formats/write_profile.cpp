#include <map>
#include <tuple>

#include "results/formats/json.hpp"
#include "results/formats/pprof.hpp"
#include "results/formats/profile_formats.hpp"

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

// Each frame is written once, and a stack is a list of their places.
void add_stacks(JsonDocument& document, const std::vector<Stack>& stacks) {
  std::map<std::tuple<std::string_view, std::string_view, std::uint32_t, bool>, std::size_t> places;
  const auto place_of = [&places](const Frame& frame) {
    return places.try_emplace({frame.function, frame.file, frame.line, frame.inlined}, places.size());
  };
  document.add_list("frames");
  for (const Stack& stack : stacks) {
    for (const Frame& frame : stack.frames) {
      if (!place_of(frame).second) continue;
      document.add_element({{"function", frame.function.str()},
                            {"file", frame.file.str()},
                            {"line", frame.line},
                            {"inlined", frame.inlined}});
    }
  }
  document.add_list("stacks");
  for (const Stack& stack : stacks) {
    Json json{
        {"cpu_ns", json_of(stack.values.front())}, {"labels", Json::object()}, {"frames", Json::array()}};
    for (const auto& [name, text] : stack.labels) json["labels"][name] = text;
    for (const Frame& frame : stack.frames) json["frames"].push_back(place_of(frame).first->second);
    document.add_element(json);
  }
}

}  // namespace

std::string write_profile_csv(const Profile& profile, Style /*style*/) {
  std::string text = csv_header(fields_of(profile, {{}, {}, {}, Reading::unavailable("none")}));
  for (const ProfileRow& row : profile.rows) text += csv_line(fields_of(profile, row));
  return text;
}

std::string write_profile_json(const Profile& profile, Style /*style*/) {
  JsonDocument document;
  document.add("kind", "profile");
  document.add("schema", schema);
  document.add("tool", json_of(profile.tool));
  document.add("machine", json_of(profile.machine));
  document.add("sampling", json_of(profile.sampling));
  document.add("notes", profile.notes);
  document.add("verdict", verdict_of(profile));
  document.add_list("results");
  for (const ProfileRow& row : profile.rows) {
    Json json = json_of(fields_of(profile, row));
    if (!row.reading.reason().empty()) json["reason"] = row.reading.reason();
    document.add_element(json);
  }
  add_stacks(document, profile.stacks);
  return std::move(document).text();
}

std::string write_profile_pprof(const Profile& profile, Style /*style*/) {
  StackProfile stacks{{{"cpu", "nanoseconds"}}, 0, profile.stacks, profile.program, verdict_of(profile)};
  const auto wall = profile.sampling.find("wall_seconds");
  const double* const seconds = wall == profile.sampling.end() ? nullptr : std::get_if<double>(&wall->second);
  if (seconds != nullptr && *seconds > 0 && *seconds < 1e9)
    stacks.duration_ns = static_cast<std::int64_t>(1e9 * *seconds);
  return pprof_bytes(stacks);
}

}  // namespace results
