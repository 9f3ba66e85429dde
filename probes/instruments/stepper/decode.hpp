// As much decoding of machine code as counting needs. Both architectures' files are always built, since an
// emulated worker is of the other one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "probes/instruments/symbols/symbols.hpp"

namespace instruments {

using Code = std::span<const std::uint8_t>;

enum class Flow : std::uint8_t {
  onward,  // to the next instruction, or to an address that this one holds
  call,
  back,  // a return
  indirect_jump,
};

struct Executed {
  std::uint64_t pc = 0;
  bool locked = false;
  Flow flow = Flow::onward;

  bool operator==(const Executed&) const = default;
};

struct Call {
  std::uint64_t target = 0;  // 0 if the call is indirect
};

namespace amd64 {

// Locked is what has a lock prefix, or is an exchange with memory.
Executed decode(Code code, std::uint64_t pc);

// The call that returns to the address, if the bytes before it can be one.
std::optional<Call> call_before(const Program& program, std::uint64_t return_address);

}  // namespace amd64

namespace arm64 {

Executed decode(Code code, std::uint64_t pc);
std::optional<Call> call_before(const Program& program, std::uint64_t return_address);

// What a locked amd64 instruction becomes here: an LSE atomic, a store-exclusive or a store-release.
bool is_locked(std::uint32_t word);

bool is_load_exclusive(std::uint32_t word);
bool is_store_exclusive(std::uint32_t word);

// The target, if the word at `pc` is a conditional branch.
std::optional<std::uint64_t> conditional_target(std::uint32_t word, std::uint64_t pc);

}  // namespace arm64
}  // namespace instruments
