#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>
#include <utility>

#include "results/formats/profile_formats.hpp"
#include "results/formats/reader.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

constexpr std::size_t deepest_stack = 10'000;
constexpr double longest_ns = 1e18;

using Tree = nlohmann::json;

[[noreturn]] void refuse(std::string_view fault) {
  throw std::invalid_argument(fmt::format("is a damaged profile: {}; copy or take it again", fault));
}

// What can be told without building a tree, which a deeply nested file would make huge.
class Outline : public nlohmann::json_sax<Tree> {
 public:
  enum Extent { kind_only, whole };

  Outline(std::string_view text, Extent extent) : extent_(extent) { Tree::sax_parse(text, this); }

  [[nodiscard]] bool is_profile() const { return is_profile_; }
  [[nodiscard]] bool is_too_deep() const { return depth_ > most_nesting; }

  bool string(std::string& text) override {
    is_profile_ |= is_kind_ && text == "profile";
    return !is_kind_ || extent_ == whole;
  }
  // Only the results of `switch` have "complete".
  bool key(std::string& name) override {
    is_kind_ = depth_ == 1 && name == "kind";
    return depth_ != 1 || name != "complete" || extent_ == whole;
  }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return --depth_ > 0; }
  bool end_array() override { return --depth_ > 0; }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_unsigned(std::uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool binary(Tree::binary_t& /*value*/) override { return true; }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const Tree::exception& /*error*/) override {
    return false;
  }

 private:
  bool enter() {
    is_kind_ = false;
    return ++depth_ <= most_nesting;
  }

  Extent extent_;
  std::size_t depth_ = 0;
  bool is_kind_ = false;
  bool is_profile_ = false;
};

const Tree& list_of(const Tree& object, const char* key) {
  if (!object.at(key).is_array()) refuse(fmt::format("\"{}\" is not a list", key));
  return object.at(key);
}

// For what release 0.2.0 did not store.
const Tree& optional_list_of(const Tree& object, const char* key) {
  static const Tree none = Tree::array();
  return object.contains(key) ? list_of(object, key) : none;
}

Facts facts_of(const Tree& object) {
  Facts facts;
  for (const auto& [name, value] : object.get_ref<const Tree::object_t&>()) {
    if (value.is_boolean()) facts[name] = value.get<bool>();
    if (value.is_number()) facts[name] = value.get<double>();
    if (value.is_string()) facts[name] = value.get<std::string>();
  }
  return facts;
}

std::optional<double> figure_of(const Tree& row, const char* key, double largest = largest_figure) {
  if (!row.contains(key) || row.at(key).is_null()) return std::nullopt;
  const auto figure = row.at(key).get<double>();
  if (figure < 0 || figure > largest) refuse(fmt::format("a \"{}\" is negative or too large", key));
  return figure;
}

double number_of(const Tree& object, const char* key, double largest = longest_ns) {
  const auto figure = figure_of(object, key, largest);
  if (!figure) refuse(fmt::format("a \"{}\" is missing", key));
  return *figure;
}

std::uint32_t line_of(const Tree& object, const char* key) {
  return static_cast<std::uint32_t>(figure_of(object, key, UINT32_MAX).value_or(0));
}

std::string text_or_empty(const Tree& object, const char* key) {
  return object.contains(key) && !object.at(key).is_null() ? object.at(key).get<std::string>() : "";
}

std::optional<Estimate> estimate_of(const Tree& row, const std::string& prefix) {
  const auto part = [&](const char* key) { return figure_of(row, (prefix + key).c_str()); };
  const auto value = part("value");
  if (!value) return std::nullopt;
  const Estimate estimate{*value, part("low"), part("high")};
  if (estimate.low.value_or(*value) > *value || estimate.high.value_or(*value) < *value) {
    refuse("a \"value\" lies outside its interval");
  }
  return estimate;
}

Reading reading_of(const Tree& row, const std::optional<Estimate>& estimate) {
  const auto* const found =
      std::find(std::begin(status_names), std::end(status_names), row.at("status").get<std::string>());
  if (found == std::end(status_names)) refuse("a row has an unknown \"status\"");
  const auto status = static_cast<Status>(found - status_names);
  std::string reason = text_or_empty(row, "reason");
  if (reason.empty()) reason = "the file gives no reason";
  if (status != Status::ok && status != Status::disturbed) return Reading::absent(status, reason);
  if (!estimate) refuse("a row that is ok has no \"value\"");
  return status == Status::ok
             ? Reading::measured(metric_named(row.at("metric").get_ref<const std::string&>()), *estimate)
             : Reading::disturbed(*estimate, {}, reason);
}

// Release 0.2.0 stored times as ok whose interval reaches 0. Such a value is withdrawn.
ProfileRow row_of(const Tree& stored) {
  const auto estimate = estimate_of(stored, "");
  ProfileRow row{stored.at("group"), stored.at("name"), stored.at("metric"), reading_of(stored, estimate),
                 estimate_of(stored, "withdrawn_")};
  if (estimate && !row.reading.estimate()) row.withdrawn = estimate;
  return row;
}

std::vector<Frame> frames_of(const Tree& document) {
  std::vector<Frame> frames;
  for (const Tree& frame : list_of(document, "frames")) {
    frames.push_back({frame.at("function").get<std::string>(), frame.at("file").get<std::string>(),
                      line_of(frame, "line"), frame.at("inlined"), line_of(frame, "start_line")});
  }
  return frames;
}

Stack stack_of(const Tree& stored, const char* value_key, const std::vector<Frame>& frames) {
  const Tree& places = list_of(stored, "frames");
  if (places.size() > deepest_stack)
    refuse(fmt::format("a stack is deeper than the limit of {}", deepest_stack));
  Stack stack{{}, {number_of(stored, value_key)}};
  stack.frames.reserve(places.size());
  for (const Tree& place : places) {
    const double index = place.is_number() ? place.get<double>() : -1;
    if (index < 0 || index >= frames.size() || index != std::floor(index))
      refuse("a stack names a frame that is not there");
    stack.frames.push_back(frames[static_cast<std::size_t>(index)]);
  }
  for (const auto& [name, text] : stored.at("labels").get_ref<const Tree::object_t&>())
    stack.labels.emplace_back(name, text);
  return stack;
}

Period period_of(const Tree& stored) {
  Period period{number_of(stored, "start"), number_of(stored, "seconds"), number_of(stored, "ready"),
                number_of(stored, "busy_procs")};
  for (std::size_t layer = 0; layer < kLayerCount; ++layer) {
    period.longest_ns[layer] =
        figure_of(stored.at("longest_ns"), kLayerNames[layer].data(), longest_ns).value_or(0);
  }
  return period;
}

// From the document itself, or from one entry of its "runs".
Profile head_of(const Tree& head, const Tree& first_row) {
  Profile profile{first_row.at("run_id"),
                  first_row.at("label"),
                  first_row.at("program"),
                  first_row.at("runtime_version"),
                  facts_of(head.at("tool")),
                  facts_of(head.at("machine")),
                  facts_of(head.at("sampling")),
                  list_of(head, "notes").get<std::vector<std::string>>(),
                  {},
                  {}};
  profile.verdict = list_of(head, "verdict").get<std::vector<std::string>>();
  for (const Tree& one : optional_list_of(head, "findings")) {
    profile.findings.push_back({one.at("cause"), text_or_empty(one, "site"), one.at("text"),
                                text_or_empty(one, "file"), line_of(one, "line")});
  }
  for (const Tree& one : optional_list_of(head, "timeline")) profile.timeline.push_back(period_of(one));
  for (const Tree& one : optional_list_of(head, "moments")) {
    profile.moments.push_back({number_of(one, "start"), number_of(one, "seconds"), one.at("cause"),
                               list_of(one, "holders").get<std::vector<std::string>>()});
  }
  return profile;
}

Profile profile_of(const Tree& head, const std::vector<const Tree*>& rows, const std::vector<Frame>& frames) {
  if (rows.empty()) refuse("a run has no rows");
  Profile profile = head_of(head, *rows.front());
  std::set<std::tuple<std::string, std::string, std::string>> figures;
  for (const Tree* stored : rows) {
    for (const char* key : {"run_id", "label", "program", "runtime_version"}) {
      if (stored->at(key) != rows.front()->at(key)) refuse(fmt::format("its rows differ in \"{}\"", key));
    }
    const ProfileRow& row = profile.rows.emplace_back(row_of(*stored));
    if (!figures.emplace(row.group, row.name, row.metric).second)
      refuse(fmt::format("it holds the {} of {} twice", shortened(row.metric, 40), shortened(row.name, 80)));
  }
  for (const Tree& one : list_of(head, "stacks")) profile.stacks.push_back(stack_of(one, "cpu_ns", frames));
  for (const Tree& one : optional_list_of(head, "waits"))
    profile.waits.push_back(stack_of(one, "wait_ns", frames));
  return profile;
}

std::vector<Profile> profiles_of(const Tree& document) {
  if (const auto found = document.at("schema").get<double>(); found != schema) {
    throw std::invalid_argument(
        fmt::format("has schema {}, and this gmpbench reads schema {}; use a newer gmpbench", found, schema));
  }
  const std::vector<Frame> frames = frames_of(document);
  const bool has_runs = document.contains("runs");
  std::map<std::string, std::vector<const Tree*>> rows;
  for (const Tree& row : list_of(document, "results"))
    rows[has_runs ? row.at("run_id").get<std::string>() : ""].push_back(&row);
  std::vector<Profile> profiles;
  if (!has_runs) profiles.push_back(profile_of(document, rows[""], frames));
  for (const Tree& run : optional_list_of(document, "runs"))
    profiles.push_back(profile_of(run, std::exchange(rows[run.at("run_id")], {}), frames));
  if (profiles.empty() || profiles.size() != rows.size()) refuse("its \"runs\" do not fit its \"results\"");
  return profiles;
}

}  // namespace

bool is_profile(std::string_view text) { return Outline(text, Outline::kind_only).is_profile(); }

std::vector<Profile> read_profiles(std::string_view text) {
  if (Outline(text, Outline::whole).is_too_deep())
    refuse(fmt::format("it is nested deeper than the limit of {}", most_nesting));
  try {
    return profiles_of(Tree::parse(text));
  } catch (const Tree::exception& error) {
    const std::string_view detail = error.what();
    refuse(shortened(printable(detail.substr(detail.find(' ') + 1, 400)), 160));
  }
}

}  // namespace results
