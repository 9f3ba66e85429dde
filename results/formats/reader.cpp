// Rows are built straight from the parser's events: a tree of the whole document would take several times
// the time and memory.
#include "results/formats/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "results/formats/reader_calls.hpp"
#include "results/formats/reader_rows.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

using Json = nlohmann::json;

constexpr std::string_view advice = "gmpbench reads what 'gmpbench switch -o FILE.json' writes";

[[noreturn]] void refuse(const std::string& cause) { throw std::invalid_argument(cause); }

// What the array or object that is being read stands for.
enum class Place {
  outside,
  document,
  facts,
  runs,
  run,
  rows,
  row,
  list,
  pair,
  functions,
  in_functions,
  ignored
};

// The document itself, or one entry of its "runs".
struct Header {
  Run run;
  std::optional<bool> complete;
  std::optional<std::uint64_t> rows;
};

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text) {}

  bool null() { return scalar(nullptr); }
  bool boolean(bool value) { return scalar(value); }
  bool number_integer(std::int64_t value) { return scalar(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return scalar(value); }
  bool number_float(double value, const std::string& /*text*/) { return scalar(value); }
  bool string(const std::string& value) { return scalar(std::string_view(within_limit(value))); }
  bool binary(const Json::binary_t& /*value*/) { return scalar(Nested{}); }
  bool start_object(std::size_t /*size*/) {
    return enter(in_functions() ? enter_calls(false) : object_place());
  }
  bool start_array(std::size_t /*size*/) { return enter(in_functions() ? enter_calls(true) : array_place()); }
  bool end_object() { return leave(); }
  bool end_array() { return leave(); }

  bool key(const std::string& name) {
    key_ = within_limit(name);
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) const {
    if (position > text_.size())
      refuse("is cut short: it ends in the middle of the JSON; copy or measure it again");
    const std::string_view before = text_.substr(0, position - 1);
    const auto line = std::count(before.begin(), before.end(), '\n') + 1;
    if (places_.size() == 1) {
      refuse(
          fmt::format("has more text after its JSON, on line {}; keep each run in a file of its own", line));
    }
    std::string_view detail = error.what();
    const std::size_t dash = detail.find(" - ");
    detail.remove_prefix(dash != std::string_view::npos ? dash + 3 : detail.find(' ') + 1);
    refuse(fmt::format("is not valid JSON on line {}: {}", line,
                       shortened(printable(detail.substr(0, 400)), 120)));
  }

  std::vector<Run> runs() && {
    if (!schema_ || (!has_rows_ && *schema_ <= schema)) {
      refuse(fmt::format("is JSON, but not gmpbench results: it has no {}; {}",
                         schema_ ? "\"results\" list" : "\"schema\" number", advice));
    }
    if (*schema_ != schema) {
      refuse(fmt::format("has schema {}, and this gmpbench reads schema {}{}", *schema_, schema,
                         *schema_ > schema ? "; use a newer gmpbench" : ""));
    }
    if (!fault_.empty()) refuse(fault_);
    calls_.attach_to(rows_);
    if (headers_.empty()) {
      document_.rows = rows_.size();
      headers_.push_back(std::move(document_));
    }
    return split_rows();
  }

 private:
  static const std::string& within_limit(const std::string& text) {
    if (text.size() <= most_text_bytes) return text;
    refuse(fmt::format("holds a text longer than the limit of {}", bytes_text(most_text_bytes)));
  }

  [[nodiscard]] bool in_header() const {
    return places_.back() == Place::document || places_.back() == Place::run;
  }
  Header& header() { return places_.back() == Place::run ? headers_.back() : document_; }

  [[nodiscard]] bool in_functions() const {
    return places_.back() == Place::functions || places_.back() == Place::in_functions;
  }

  Place enter_calls(bool is_list) {
    in_calls([&] { calls_.enter(key_, is_list); });
    return Place::in_functions;
  }

  Place object_place() {
    if (places_.back() == Place::outside) return Place::document;
    if (places_.back() == Place::rows) return Place::row;
    if (places_.back() == Place::runs) {
      headers_.emplace_back();
      return Place::run;
    }
    if (!in_header() || (key_ != "tool" && key_ != "machine")) return Place::ignored;
    facts_ = key_ == "tool" ? &header().run.tool : &header().run.machine;
    return Place::facts;
  }

  Place array_place() {
    if (places_.back() == Place::row && draft_.open_list(key_)) return Place::list;
    if (places_.back() == Place::list && draft_.takes_pairs()) return Place::pair;
    if (places_.back() != Place::document) return Place::ignored;
    if (key_ == "functions") return Place::functions;
    has_rows_ |= key_ == "results";
    return key_ == "results" ? Place::rows : key_ == "runs" ? Place::runs : Place::ignored;
  }

  bool enter(Place place) {
    if (places_.size() > most_nesting)
      refuse(fmt::format("is nested deeper than the limit of {}", most_nesting));
    if (place == Place::ignored) scalar(Nested{});
    places_.push_back(place);
    return true;
  }

  bool leave() {
    if (places_.back() == Place::row) in_row([this] { rows_.push_back(draft_.finish()); });
    if (places_.back() == Place::pair) in_row([this] { draft_.close_pair(); });
    if (places_.back() == Place::in_functions) in_calls([this] { calls_.leave(); });
    places_.pop_back();
    return true;
  }

  bool scalar(const Scalar& value) {
    const Place place = places_.back();
    if (place == Place::row) in_row([&] { draft_.set(key_, value); });
    if (place == Place::list) in_row([&] { draft_.add_to_list(value); });
    if (place == Place::pair) in_row([&] { draft_.add_to_pair(value); });
    if (place == Place::rows) in_row([] { refuse("it is not an object"); });
    if (in_functions()) in_calls([&] { calls_.set(key_, value); });
    if (place == Place::facts) set_fact(value);
    if (place == Place::document && key_ == "schema") schema_ = as_count(value);
    if (place == Place::run && key_ == "rows") header().rows = as_count(value);
    if (const bool* flag = std::get_if<bool>(&value); flag != nullptr && in_header() && key_ == "complete") {
      header().complete = *flag;
    }
    return true;
  }

  void set_fact(const Scalar& value) {
    if (const auto* flag = std::get_if<bool>(&value)) (*facts_)[key_] = *flag;
    if (const auto number = as_number(value)) (*facts_)[key_] = *number;
    if (const auto* text = std::get_if<std::string_view>(&value)) (*facts_)[key_] = std::string(*text);
  }

  // A fault waits for the end: "schema" may come last, and show that these rows were never ours to read.
  template <typename Step>
  void in_row(Step step) {
    try {
      if (fault_.empty()) step();
    } catch (const std::invalid_argument& error) {
      fault_ = fmt::format("has a fault in row {} of \"results\": {}", rows_.size() + 1, error.what());
    }
  }

  template <typename Step>
  void in_calls(Step step) {
    try {
      if (fault_.empty()) step();
    } catch (const std::invalid_argument& error) {
      fault_ = fmt::format("has a fault in {} of \"functions\": {}", calls_.place(), error.what());
    }
  }

  std::vector<Run> split_rows() {
    const std::string mismatch =
        "has \"runs\" whose \"rows\" do not add up to its \"results\"; join the "
        "original files again with 'gmpbench report'";
    std::vector<Run> runs;
    auto next = std::make_move_iterator(rows_.begin());
    std::size_t left = rows_.size();
    for (Header& entry : headers_) {
      if (!entry.complete) refuse("has no \"complete\" that is true or false");
      if (!entry.rows || *entry.rows > left) refuse(mismatch);
      const auto end = next + static_cast<std::ptrdiff_t>(*entry.rows);
      entry.run.complete = *entry.complete;
      entry.run.rows.assign(std::exchange(next, end), end);
      left -= *entry.rows;
      check_rows(entry.run);
      runs.push_back(std::move(entry.run));
    }
    if (left > 0) refuse(mismatch);
    return runs;
  }

  std::string_view text_;
  std::vector<Place> places_{Place::outside};
  std::string key_;
  std::optional<std::uint64_t> schema_;
  Header document_;
  std::vector<Header> headers_;
  Facts* facts_ = nullptr;
  bool has_rows_ = false;
  RowDraft draft_;
  CallsDraft calls_;
  std::vector<Row> rows_;
  std::string fault_;
};

// Names what a file is, where its start shows that it is not JSON.
void check_start(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.starts_with({"{\0", 2}) ||
      text.starts_with({"\0{", 2})) {
    refuse("is UTF-16 text; save it as UTF-8");
  }
  if (text.starts_with("\x1f\x8b") || text.starts_with("PK\x03\x04"))
    refuse("is compressed; unpack it first");
  // The parser would take a zero byte for the end, and not look past it.
  if (text.find('\0') != std::string_view::npos)
    refuse(fmt::format("is binary or damaged: it holds a zero byte; {}", advice));
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) refuse("is empty; did the run that was to write it fail?");
  if (text[first] == '{' || text[first] == '[') return;
  const std::string_view line = text.substr(first, text.find_first_of("\r\n", first) - first);
  if (line.substr(0, 8).find("run_id") != std::string_view::npos)
    refuse(fmt::format("is CSV, not JSON; {}", advice));
  refuse(fmt::format("is not JSON: it starts with '{}'; {}", printable(line.substr(0, 30)), advice));
}

}  // namespace

std::vector<Run> read_runs(std::string_view text) {
  check_start(text);
  Reader reader(text);
  Json::sax_parse(text, &reader);
  return std::move(reader).runs();
}

}  // namespace results
