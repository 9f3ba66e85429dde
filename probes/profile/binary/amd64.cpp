#include <Zydis/Zydis.h>

#include <array>

#include "probes/profile/binary/architecture.hpp"

namespace profile {
namespace {

constexpr std::size_t kDirectCallSize = 5;
// Above the saved frame pointer and the return address.
constexpr std::uint32_t kFirstArgument = 16;

// Adds what the instruction at the start of the code names, and returns its length.
std::size_t add_references(std::vector<Reference>& references, std::string_view code, Address pc) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
  if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &instruction, operands.data())))
    return code.size();
  const Address next = pc + instruction.length;
  if (instruction.mnemonic == ZYDIS_MNEMONIC_CALL) {
    const bool direct = operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    references.push_back({Reference::call, pc, next, direct ? next + operands[0].imm.value.s : 0});
    return instruction.length;
  }
  for (unsigned index = 0; index < instruction.operand_count_visible; ++index) {
    const ZydisDecodedOperand& operand = operands[index];
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
    const auto displacement = static_cast<Address>(operand.mem.disp.value);
    if (operand.mem.base != ZYDIS_REGISTER_RIP) {
      references.push_back({Reference::field, pc, next, displacement});
      continue;
    }
    const bool is_argument =
        instruction.mnemonic == ZYDIS_MNEMONIC_LEA && operands[0].reg.value == ZYDIS_REGISTER_RAX;
    references.push_back(
        {is_argument ? Reference::first_argument : Reference::variable, pc, next, next + displacement});
  }
  return instruction.length;
}

std::vector<Reference> references_in(std::string_view code, Address start) {
  std::vector<Reference> references;
  for (std::size_t at = 0; at < code.size();) at += add_references(references, code.substr(at), start + at);
  return references;
}

Address callee_before(std::string_view code, Address end) {
  if (code.size() < kDirectCallSize) return 0;
  std::vector<Reference> found;
  add_references(found, code.substr(code.size() - kDirectCallSize), end - kDirectCallSize);
  return !found.empty() && found[0].kind == Reference::call && found[0].next == end ? found[0].target : 0;
}

std::optional<Address> unchained_caller(const Registers& registers, std::uint64_t frame_size,
                                        std::string_view stack) {
  if (frame_size != 0 && registers.fp == registers.sp + frame_size - 8) return std::nullopt;
  if (frame_size + 8 > stack.size()) return std::nullopt;
  return read_at<Address>(stack, frame_size);
}

}  // namespace

const Architecture kAmd64{references_in,
                          callee_before,
                          unchained_caller,
                          [](std::string_view /*code*/) { return kFirstArgument; },
                          [](std::uint64_t /*frame_size*/) { return kFirstArgument; },
                          true};

}  // namespace profile
