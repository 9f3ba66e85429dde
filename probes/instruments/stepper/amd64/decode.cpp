#include "probes/instruments/stepper/decode.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace instruments::amd64 {
namespace {

struct Instruction {
  std::size_t prefixes = 0;
  bool lock = false;
  std::array<std::uint8_t, 6> rest{};  // from the opcode on; zero past the end of the code
};

bool is_prefix(std::uint8_t byte) {
  constexpr std::array<std::uint8_t, 11> kLegacy = {0xf0, 0xf2, 0xf3, 0x2e, 0x36, 0x3e,
                                                    0x26, 0x64, 0x65, 0x66, 0x67};
  return (byte & 0xf0) == 0x40 || std::ranges::find(kLegacy, byte) != kLegacy.end();
}

Instruction split(Code code) {
  Instruction instruction;
  for (; !code.empty() && is_prefix(code[0]); code = code.subspan(1)) {
    instruction.lock |= code[0] == 0xf0;
    ++instruction.prefixes;
  }
  std::copy_n(code.begin(), std::min(code.size(), instruction.rest.size()), instruction.rest.begin());
  return instruction;
}

bool holds(int condition, std::uint64_t flags) {
  const bool carry = (flags & 0x1) != 0;
  const bool parity = (flags & 0x4) != 0;
  const bool zero = (flags & 0x40) != 0;
  const bool sign = (flags & 0x80) != 0;
  const bool overflow = (flags & 0x800) != 0;
  const std::array<bool, 8> tests = {
      overflow, carry, zero, carry || zero, sign, parity, sign != overflow, zero || sign != overflow};
  return tests[condition >> 1] != ((condition & 1) != 0);
}

}  // namespace

bool is_locked(Code code) {
  const Instruction instruction = split(code);
  const bool exchange = instruction.rest[0] == 0x86 || instruction.rest[0] == 0x87;
  return instruction.lock || (exchange && instruction.rest[1] >> 6 != 3);
}

Flow flow_of(Code code) {
  const Instruction instruction = split(code);
  const std::uint8_t opcode = instruction.rest[0];
  const std::uint8_t second = instruction.rest[1];
  if ((opcode & 0xf0) == 0x70 || (opcode == 0x0f && (second & 0xf0) == 0x80)) {
    return Flow::conditional;
  }
  if (opcode == 0xc3) {
    return Flow::plain_return;
  }
  if (opcode == 0x0f && second == 0x05) {
    return Flow::system_call;
  }
  const int operation = second >> 3 & 7;
  const bool indirect = opcode == 0xff && operation >= 2 && operation <= 5;
  const bool loop = opcode >= 0xe0 && opcode <= 0xe3;
  const bool far_or_trap = opcode == 0xc2 || (opcode >= 0xca && opcode <= 0xcf);
  return indirect || loop || far_or_trap ? Flow::other : Flow::fixed;
}

std::uint64_t after_conditional(Code code, std::uint64_t pc, std::uint64_t flags) {
  const Instruction instruction = split(code);
  const bool near = instruction.rest[0] == 0x0f;
  std::int32_t distance =
      static_cast<std::int8_t>(instruction.rest[1]);  // NOLINT(bugprone-signed-char-misuse)
  if (near) {
    std::memcpy(&distance, &instruction.rest[2], sizeof distance);
  }
  const std::uint64_t next = pc + instruction.prefixes + (near ? 6 : 2);
  return holds(instruction.rest[near ? 1 : 0] & 0xf, flags) ? next + distance : next;
}

}  // namespace instruments::amd64
