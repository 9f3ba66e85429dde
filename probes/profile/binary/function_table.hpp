// The table that every Go program carries for its own tracebacks (pclntab), which stripping leaves in.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "probes/profile/binary/image.hpp"

namespace profile {

// The views in these point into the image.
struct Function {
  std::string_view name;
  Address entry = 0;
  Address end = 0;
  std::string_view record;
};

struct Frame {
  std::string_view function;
  std::string_view file;
  std::int64_t line = 0;
  std::int64_t start_line = 0;
  bool generated = false;  // by the compiler, such as the wrapper of a go statement

  auto operator<=>(const Frame&) const = default;
};

class FunctionTable {
 public:
  // Throws BadBinary. Once built, the table answers every question: what is damaged is merely not found.
  explicit FunctionTable(const Image& image);

  [[nodiscard]] Address start() const { return entry_of(0); }
  [[nodiscard]] Address end() const { return entry_of(count_); }

  [[nodiscard]] std::optional<Function> function_at(Address pc) const;
  // Of those in go::functions().
  [[nodiscard]] std::vector<Function> functions_named(std::string_view name) const;
  // The same, but it may also be inlined wherever it is called.
  [[nodiscard]] bool mentions(std::string_view name) const { return mentioned_.contains(name); }

  // Whether it is one of Go's own tools, such as the compiler.
  [[nodiscard]] bool is_toolchain() const { return is_toolchain_; }

  // Whether inlined calls are known. If not, only the outermost function is named.
  [[nodiscard]] bool knows_inlining() const { return !function_data_.empty(); }

  // The calls in progress at this instruction, the innermost inlined one first. Empty outside Go's code.
  [[nodiscard]] std::vector<Frame> frames_at(Address pc) const;

  // How far the function has moved the stack pointer when it reaches this instruction.
  [[nodiscard]] std::optional<std::int64_t> frame_size(const Function& function, Address pc) const;

 private:
  // Where the fields that moved in Go 1.20 are. A field that a format lacks is at 0.
  struct Format {
    std::uint32_t magic;
    unsigned function_size, function_kind, function_start_line;
    unsigned call_size, call_kind, call_name, call_parent, call_start_line;  // in an inlined call's record
  };
  static const Format formats[2];

  // Where a function's tables of inlined calls are.
  struct Inlining {
    std::uint32_t indices, tree;
  };

  bool try_header(const Image& image, Address header);
  void read_module(const Image& image, Address header, Address module);
  void index_functions(Address end);
  void find_function_data(const Image& image, Address module);
  [[nodiscard]] bool has_inlined_calls_in(std::string_view data) const;
  [[nodiscard]] std::optional<Inlining> inlining_of(const Function& function) const;
  [[nodiscard]] Address entry_of(std::size_t index) const;
  [[nodiscard]] Function function(std::size_t index) const;
  [[nodiscard]] std::optional<std::int64_t> value_at(std::uint32_t table, const Function& function,
                                                     Address pc) const;
  [[nodiscard]] Frame position(const Function& function, Address pc) const;

  Format format_{};
  std::string_view names_, units_, files_, values_, functions_, function_data_;
  std::unordered_multimap<std::string_view, std::size_t> known_;
  std::unordered_set<std::string_view> mentioned_;
  std::size_t count_ = 0;
  Address text_ = 0;
  unsigned instruction_step_ = 1;
  std::optional<std::uint8_t> wrapper_kind_;
  bool is_toolchain_ = false;
};

}  // namespace profile
