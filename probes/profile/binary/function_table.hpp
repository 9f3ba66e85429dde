// The table that every Go program carries for its own tracebacks (pclntab), which stripping leaves in.
#pragma once

#include <optional>
#include <string_view>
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

  auto operator<=>(const Frame&) const = default;
};

class FunctionTable {
 public:
  // Throws BadBinary. Once built, the table answers every question: what is damaged is merely not found.
  // Without `inlining`, which rests on more of the release's layout, only the outermost function is named.
  FunctionTable(const Image& image, bool inlining);

  [[nodiscard]] std::optional<Function> function_at(Address pc) const;
  [[nodiscard]] std::optional<Function> function_named(std::string_view name) const;

  // The calls in progress at this instruction, the innermost inlined one first. Empty outside Go's code.
  [[nodiscard]] std::vector<Frame> frames_at(Address pc) const;

  // How far the function has moved the stack pointer when it reaches this instruction.
  [[nodiscard]] std::optional<std::int64_t> frame_size(const Function& function, Address pc) const;

 private:
  void read_module(const Image& image, Address header, Address module, bool inlining);
  void check_functions(Address end) const;
  [[nodiscard]] Address entry_of(std::size_t index) const;
  [[nodiscard]] Function function(std::size_t index) const;
  [[nodiscard]] std::optional<std::int64_t> value_at(std::uint32_t table, const Function& function,
                                                     Address pc) const;
  [[nodiscard]] Frame position(const Function& function, Address pc) const;

  // Where the fields that moved in Go 1.20 are.
  struct Format {
    std::uint32_t magic;
    unsigned function_size;
    unsigned function_data_word;  // in the module's record
    unsigned call_size;           // of an inlined call's record
    unsigned call_name;
    unsigned call_parent;
  };
  static const Format formats[2];

  Format format_{};
  std::string_view names_, units_, files_, values_, functions_, function_data_;
  std::size_t count_ = 0;
  Address text_ = 0;
  unsigned instruction_step_ = 1;
};

}  // namespace profile
