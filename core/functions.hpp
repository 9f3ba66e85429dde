// Finding a goroutine's function from its address. Go does so whenever one starts or ends, to tell the
// runtime's own goroutines from the program's by their names.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/runtime.hpp"

namespace gmp {

// An index of functions by address, shaped like the one that Go's linker writes: the code is cut into blocks
// of 4 KiB and those into slices of 256 bytes, and a lookup scans forward from the function at its slice's
// start.
class FunctionTable {
 public:
  // Indexes `first` and all that it links to.
  explicit FunctionTable(const GoFunction* first);

  // The last function that starts at or before `pc`. Null outside the range of their starts.
  [[nodiscard]] const GoFunction* find(std::uintptr_t pc) const;

 private:
  static constexpr std::uintptr_t kSliceBytes = 256;
  static constexpr std::uintptr_t kSlices = 16;
  static constexpr std::uintptr_t kBlockBytes = kSlices * kSliceBytes;

  struct Block {
    std::uint32_t first = 0;                      // an index into entries_
    std::array<std::uint8_t, kSlices> further{};  // to be added to it, for each slice
  };
  struct Entry {
    std::uintptr_t offset = 0;  // from lowest_
    const GoFunction* function = nullptr;
  };

  std::uintptr_t lowest_ = 1;
  std::uintptr_t highest_ = 0;
  std::vector<Block> blocks_;
  std::vector<Entry> entries_;  // by address, and then one that ends every scan
};

// Whether the runtime started `g` for itself. Only the first goroutine is such a one here.
bool is_system_goroutine(const G* g);

}  // namespace gmp
