#include "probes/instruments/stepper/amd64/block.hpp"

#include <cstring>
#include <utility>

#include "probes/instruments/stepper/amd64/instruction.hpp"
#include "probes/instruments/stepper/amd64/layout.h"

namespace instruments::amd64 {
namespace {

using Instruction = ZydisDecodedInstruction;

// Nothing that it writes changes the flags.
class Copier {
 public:
  Copier(std::uint64_t base, std::uint64_t place) : base_(base), place_(place) {}

  Block copy(Code code, std::uint64_t pc) && {
    for (auto next = instruction_at(code); next && can_copy(*next, pc); next = instruction_at(code)) {
      block_.instructions.push_back(executed(*next, pc));
      if (next->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE) {
        end_with(*next, code, pc);
        return std::move(block_);
      }
      relocate(*next, code, pc);
      code = code.subspan(next->length);
      pc += next->length;
    }
    go_to(pc);
    return std::move(block_);
  }

 private:
  static bool is_relative_to_pc(const Instruction& instruction) {
    return (instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0 && !is_direct(instruction);
  }

  static bool jumps_on_flags(const Instruction& instruction) {
    return instruction.meta.category == ZYDIS_CATEGORY_COND_BR &&
           instruction.opcode >> 4 == (instruction.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 0x7 : 0x8);
  }

  [[nodiscard]] bool can_copy(const Instruction& instruction, std::uint64_t pc) const {
    constexpr std::int64_t kReach = INT32_MAX - STEPPER_SIZE;
    if (is_relative_to_pc(instruction) &&
        std::abs(static_cast<std::int64_t>(pc + instruction.raw.disp.value - base_)) > kReach) {
      return false;  // a shared library's data
    }
    switch (instruction.meta.category) {
      case ZYDIS_CATEGORY_COND_BR:
        return jumps_on_flags(instruction);
      case ZYDIS_CATEGORY_UNCOND_BR:
      case ZYDIS_CATEGORY_CALL:
        return instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_SHORT ||
               instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_NEAR;
      case ZYDIS_CATEGORY_RET:
        return instruction.opcode == 0xc3;
      case ZYDIS_CATEGORY_SYSCALL:
      case ZYDIS_CATEGORY_INTERRUPT:
        return false;
      default:
        return !is_direct(instruction);
    }
  }

  void put(std::initializer_list<std::uint8_t> bytes) { block_.copy.insert(block_.copy.end(), bytes); }

  void put32(std::uint64_t value) {
    for (int shift = 0; shift < 32; shift += 8) block_.copy.push_back(value >> shift);
  }

  [[nodiscard]] std::uint64_t here() const { return place_ + block_.copy.size(); }

  // Ends an instruction, but for `following` bytes, with the way to a word of the stepper's memory.
  void put_distance(std::uint64_t offset, int following = 0) {
    put32(base_ + offset - (here() + 4 + following));
  }

  // Appends the instruction from its byte `first` on.
  void relocate(const Instruction& instruction, Code code, std::uint64_t pc, std::size_t first = 0) {
    block_.copy.insert(block_.copy.end(), code.begin() + first, code.begin() + instruction.length);
    if (is_relative_to_pc(instruction)) {
      const std::uint32_t distance = pc + instruction.length + instruction.raw.disp.value - here();
      std::memcpy(&block_.copy[block_.copy.size() - instruction.length + instruction.raw.disp.offset],
                  &distance, sizeof distance);
    }
  }

  void dispatch() {
    put({0xe9});  // jmp
    put_distance(0);
  }

  void go_to(std::uint64_t target) {
    for (const int half : {0, 4}) {
      put({0xc7, 0x05});  // movl $half, target(%rip)
      put_distance(STEPPER_TARGET + half, 4);
      put32(target >> half * 8);
    }
    dispatch();
  }

  void push(std::uint64_t value) {
    put({0x68});  // push $low
    put32(value);
    put({0xc7, 0x44, 0x24, 0x04});  // movl $high, 4(%rsp)
    put32(value >> 32);
  }

  // The jump's or call's operand is loaded into rax, by an instruction with the same encoding of it.
  void store_operand_as_target(const Instruction& instruction, Code code, std::uint64_t pc) {
    put({0x48, 0x89, 0x05});  // mov %rax, saved(%rip)
    put_distance(STEPPER_RAX);
    if ((instruction.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS) != 0) put({0x64});
    if ((instruction.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS) != 0) put({0x65});
    if (instruction.address_width == 32) put({0x67});
    put({static_cast<std::uint8_t>(0x48 | instruction.raw.rex.X << 1 | instruction.raw.rex.B), 0x8b});
    const std::size_t operands = block_.copy.size();
    relocate(instruction, code, pc, instruction.raw.modrm.offset);
    block_.copy[operands] &= 0xc7;
    put({0x48, 0x89, 0x05});  // mov %rax, target(%rip)
    put_distance(STEPPER_TARGET);
    put({0x48, 0x8b, 0x05});  // mov saved(%rip), %rax
    put_distance(STEPPER_RAX);
  }

  void end_with(const Instruction& instruction, Code code, std::uint64_t pc) {
    const std::uint64_t next = pc + instruction.length;
    if (instruction.mnemonic == ZYDIS_MNEMONIC_RET) {
      put({0x8f, 0x05});  // pop target(%rip)
      put_distance(STEPPER_TARGET);
      dispatch();
      return;
    }
    if (jumps_on_flags(instruction)) {
      put({static_cast<std::uint8_t>(0x70 | (instruction.opcode & 0xf)), 0});  // over the way on
      const std::size_t start = block_.copy.size();
      go_to(next);
      block_.copy[start - 1] = block_.copy.size() - start;
    }
    if (!is_direct(instruction)) store_operand_as_target(instruction, code, pc);
    if (instruction.mnemonic == ZYDIS_MNEMONIC_CALL) push(next);
    is_direct(instruction) ? go_to(target_of(instruction, pc)) : dispatch();
  }

  std::uint64_t base_;
  std::uint64_t place_;
  Block block_;
};

}  // namespace

Block copy_block(Code code, std::uint64_t pc, std::uint64_t base, std::uint64_t place) {
  return Copier(base, place).copy(code, pc);
}

}  // namespace instruments::amd64
