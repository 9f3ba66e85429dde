// As much decoding of machine code as counting needs. Both architectures' files are always built, since an
// emulated worker is of the other one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace instruments {

using Code = std::span<const std::uint8_t>;

namespace amd64 {

// Has a lock prefix, or is an exchange with memory.
bool is_locked(Code code);

enum class Flow {
  fixed,        // always has the same successor
  conditional,  // a jump on the flags
  plain_return,
  system_call,
  other,  // indirect or rare
};
Flow flow_of(Code code);

// Where a conditional jump at `pc` goes.
std::uint64_t after_conditional(Code code, std::uint64_t pc, std::uint64_t flags);

}  // namespace amd64

namespace arm64 {

// What a locked amd64 instruction becomes here: an LSE atomic, a store-exclusive or a store-release.
bool is_locked(Code code);

bool is_load_exclusive(std::uint32_t word);
bool is_store_exclusive(std::uint32_t word);

// The target, if the word at `pc` is a conditional branch.
std::optional<std::uint64_t> conditional_target(std::uint32_t word, std::uint64_t pc);

}  // namespace arm64
}  // namespace instruments
