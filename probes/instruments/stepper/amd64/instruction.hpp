// An amd64 instruction in all its parts.
#pragma once

#include <Zydis/Zydis.h>

#include <optional>

#include "probes/instruments/stepper/decode.hpp"

namespace instruments::amd64 {

// Nothing if the code does not start with a whole instruction that the library knows.
std::optional<ZydisDecodedInstruction> instruction_at(Code code);

Executed executed(const ZydisDecodedInstruction& instruction, std::uint64_t pc);

// Whether it is a jump or call that holds its target.
inline bool is_direct(const ZydisDecodedInstruction& instruction) {
  return instruction.raw.imm[0].is_relative != 0;
}

inline std::uint64_t target_of(const ZydisDecodedInstruction& instruction, std::uint64_t pc) {
  return pc + instruction.length + instruction.raw.imm[0].value.s;
}

}  // namespace instruments::amd64
