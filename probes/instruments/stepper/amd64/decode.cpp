#include "probes/instruments/stepper/amd64/instruction.hpp"

namespace instruments::amd64 {

std::optional<ZydisDecodedInstruction> instruction_at(Code code) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &instruction))) {
    return std::nullopt;
  }
  return instruction;
}

Executed executed(const ZydisDecodedInstruction& instruction, std::uint64_t pc) {
  constexpr int kRegisterOperand = 3;
  const ZydisMnemonic name = instruction.mnemonic;
  const bool exchange = name == ZYDIS_MNEMONIC_XCHG &&
                        (instruction.attributes & ZYDIS_ATTRIB_HAS_MODRM) != 0 &&
                        instruction.raw.modrm.mod != kRegisterOperand;
  const Flow flow = name == ZYDIS_MNEMONIC_CALL                             ? Flow::call
                    : name == ZYDIS_MNEMONIC_RET                            ? Flow::back
                    : name == ZYDIS_MNEMONIC_JMP && !is_direct(instruction) ? Flow::indirect_jump
                                                                            : Flow::onward;
  return {pc, exchange || (instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0, flow};
}

Executed decode(Code code, std::uint64_t pc) {
  const auto instruction = instruction_at(code);
  return instruction ? executed(*instruction, pc) : Executed{pc};
}

std::optional<Call> call_before(const Program& program, std::uint64_t return_address) {
  for (const std::uint64_t length : {5, 2, 3, 4, 6, 7}) {
    const std::uint64_t pc = return_address - length;
    const auto instruction = instruction_at(program.code_at(pc));
    if (instruction && instruction->mnemonic == ZYDIS_MNEMONIC_CALL && instruction->length == length) {
      return Call{is_direct(*instruction) ? target_of(*instruction, pc) : 0};
    }
  }
  return std::nullopt;
}

}  // namespace instruments::amd64
