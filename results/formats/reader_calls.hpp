// For the reader: the member "functions". A fault throws std::invalid_argument.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "results/formats/reader_rows.hpp"

namespace results {

// Takes the parser's events from within the list. `key` is the last one read. Unknown keys are ignored.
class CallsDraft {
 public:
  void enter(std::string_view key, bool is_list);
  void leave();
  void set(std::string_view key, const Scalar& value);

  // Where a fault was met: "entry 2, call 7".
  [[nodiscard]] std::string place() const;

  // An entry whose measurement the rows lack, as after a filter, is dropped.
  void attach_to(std::span<Row> rows) const;

 private:
  enum class Place { entries, entry, calls, call, figures, lines, ignored };
  using Names = std::map<std::string, std::string, std::less<>>;  // the columns that name a measurement

  void set_in_call(std::string_view key, const Scalar& value);
  void finish_call();

  std::vector<Place> places_{Place::entries};
  std::size_t entries_ = 0;
  Names names_;
  FunctionCalls calls_;
  std::vector<std::size_t> depths_;
  std::set<std::string> phases_;
  std::size_t stretches_ = 0;
  std::size_t groups_ = 0;
  std::vector<double>* figures_ = nullptr;
  std::map<Names, FunctionCalls> finished_;
};

}  // namespace results
