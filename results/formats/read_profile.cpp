#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "results/formats/profile_formats.hpp"
#include "results/formats/reader.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

// A stack names its frames by number, so a small file could otherwise fill the memory.
constexpr std::size_t most_stack_bytes = std::size_t{2} << 30;
constexpr std::size_t deepest_stack = 10'000;
constexpr double longest_ns = 1e18;

using Tree = nlohmann::json;

[[noreturn]] void refuse(std::string_view fault) {
  throw std::invalid_argument(fmt::format("is a damaged profile: {}; copy or take it again", fault));
}

// Stops at the document's "kind", or at the first key that shows it to be something else.
class KindFinder : public nlohmann::json_sax<Tree> {
 public:
  bool found = false;

  bool string(std::string& text) override {
    found = is_kind_ && text == "profile";
    return !is_kind_;
  }
  bool key(std::string& name) override {
    is_kind_ = depth_ == 1 && name == "kind";
    return depth_ != 1 || name != "complete";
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
  bool enter() { return !is_kind_ && ++depth_ <= most_nesting; }

  std::size_t depth_ = 0;
  bool is_kind_ = false;
};

// Checks the nesting in one pass, before a tree is built.
void check_nesting(std::string_view text) {
  std::size_t depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quoted && c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == ']' || c == '}') && depth > 0) --depth;
    if (!quoted && (c == '[' || c == '{') && ++depth > most_nesting) {
      refuse(fmt::format("it is nested deeper than the limit of {}", most_nesting));
    }
  }
}

const Tree& list_of(const Tree& object, const char* key) {
  if (!object.at(key).is_array()) refuse(fmt::format("\"{}\" is not a list", key));
  return object.at(key);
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

Reading reading_of(const Tree& row) {
  const auto* const found =
      std::find(std::begin(status_names), std::end(status_names), row.at("status").get<std::string>());
  if (found == std::end(status_names)) refuse("a row has an unknown \"status\"");
  const auto status = static_cast<Status>(found - status_names);
  std::string reason = row.value("reason", "");
  if (reason.empty()) reason = "the file gives no reason";
  if (status != Status::ok && status != Status::disturbed) return Reading::absent(status, reason);
  const auto value = figure_of(row, "value");
  if (!value) refuse("a row that is ok has no \"value\"");
  const Estimate estimate{*value, figure_of(row, "low"), figure_of(row, "high")};
  if (estimate.low.value_or(*value) > *value || estimate.high.value_or(*value) < *value) {
    refuse("a \"value\" lies outside its interval");
  }
  return status == Status::ok ? Reading::measured({"figure"}, estimate)
                              : Reading::disturbed(estimate, {}, reason);
}

std::vector<Stack> stacks_of(const Tree& document) {
  std::vector<Frame> frames;
  for (const Tree& frame : list_of(document, "frames")) {
    frames.push_back({frame.at("function").get<std::string>(), frame.at("file").get<std::string>(),
                      static_cast<std::uint32_t>(figure_of(frame, "line", UINT32_MAX).value_or(0)),
                      frame.at("inlined")});
  }
  std::size_t bytes = 0;
  for (const Tree& stack : list_of(document, "stacks")) {
    if (list_of(stack, "frames").size() > deepest_stack)
      refuse(fmt::format("a stack is deeper than the limit of {}", deepest_stack));
    for (const Tree& place : stack.at("frames")) {
      if (!place.is_number_unsigned() || place >= frames.size())
        refuse("a stack names a frame that is not there");
      bytes += sizeof(Frame);
    }
  }
  if (bytes > most_stack_bytes)
    refuse("its stacks are larger than the limit of " + bytes_text(most_stack_bytes));

  std::vector<Stack> stacks;
  for (const Tree& stored : document.at("stacks")) {
    Stack& stack = stacks.emplace_back(Stack{{}, {figure_of(stored, "cpu_ns", longest_ns).value_or(0)}});
    for (const Tree& place : stored.at("frames")) stack.frames.push_back(frames[place.get<std::size_t>()]);
    for (const auto& [name, text] : stored.at("labels").get_ref<const Tree::object_t&>())
      stack.labels.emplace_back(name, text);
  }
  return stacks;
}

Profile profile_of(const Tree& document) {
  if (const auto found = document.at("schema").get<double>(); found != schema) {
    throw std::invalid_argument(
        fmt::format("has schema {}, and this gmpbench reads schema {}; use a newer gmpbench", found, schema));
  }
  const Tree& rows = list_of(document, "results");
  if (rows.empty()) refuse("it has no rows");
  const Tree& first = rows.front();
  Profile profile{first.at("run_id"),
                  first.at("label"),
                  first.at("program"),
                  first.at("runtime_version"),
                  facts_of(document.at("tool")),
                  facts_of(document.at("machine")),
                  facts_of(document.at("sampling")),
                  document.at("notes").get<std::vector<std::string>>(),
                  {},
                  stacks_of(document)};
  for (const Tree& row : rows) {
    for (const char* key : {"run_id", "label", "program", "runtime_version"}) {
      if (row.at(key) != first.at(key)) refuse(fmt::format("its rows differ in \"{}\"", key));
    }
    profile.rows.push_back({row.at("group"), row.at("name"), row.at("metric"), reading_of(row)});
  }
  return profile;
}

}  // namespace

bool is_profile(std::string_view text) {
  KindFinder finder;
  Tree::sax_parse(text, &finder);
  return finder.found;
}

Profile read_profile(std::string_view text) {
  check_nesting(text);
  try {
    return profile_of(Tree::parse(text));
  } catch (const Tree::exception& error) {
    const std::string_view detail = error.what();
    refuse(shortened(printable(detail.substr(detail.find(' ') + 1, 400)), 160));
  }
}

}  // namespace results
