// Every instruction is one word, whose fields are as in Arm's manual. Go keeps the frame pointer in the word
// below the stack pointer.
#include "probes/profile/binary/architecture.hpp"

namespace profile {
namespace {

std::int64_t signed_bits(std::uint64_t value, unsigned bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

unsigned first_register(std::uint32_t word) { return word & 31; }
unsigned base_register(std::uint32_t word) { return word >> 5 & 31; }

bool is_direct_call(std::uint32_t word) { return word >> 26 == 0x25; }
bool is_indirect_call(std::uint32_t word) { return (word & 0xfffffc1f) == 0xd63f0000; }
bool is_add(std::uint32_t word) { return word >> 22 == 0x244; }
bool is_adrp(std::uint32_t word) { return (word & 0x9f000000) == 0x90000000; }

// The constant of an add, or of a load or store of any width.
std::optional<Address> offset_of(std::uint32_t word) {
  const Address units = word >> 10 & 0xfff;
  if (is_add(word)) return units;
  return (word & 0x3f000000) == 0x39000000 ? std::optional(units << (word >> 30)) : std::nullopt;
}

std::vector<Reference> references_in(std::string_view code, Address start) {
  std::vector<Reference> references;
  for (std::size_t at = 0; at + 4 <= code.size(); at += 4) {
    const auto word = read_at<std::uint32_t>(code, at);
    const Address pc = start + at;
    if (is_direct_call(word))
      references.push_back({Reference::call, pc, pc + 4, pc + 4 * signed_bits(word, 26)});
    if (is_indirect_call(word)) references.push_back({Reference::call, pc, pc + 4, 0});
    if (const auto offset = offset_of(word)) references.push_back({Reference::field, pc, pc + 4, *offset});
    // An address is an adrp for its page, and then an add, a load or a store for the rest.
    if (!is_adrp(word) || at + 8 > code.size()) continue;
    const auto next = read_at<std::uint32_t>(code, at + 4);
    const auto rest = offset_of(next);
    if (!rest || base_register(next) != first_register(word)) continue;
    const Address page = (pc & ~Address{0xfff}) + 4096 * signed_bits((word >> 5) << 2 | (word >> 29 & 3), 21);
    const bool is_argument = is_add(next) && first_register(next) == 0;
    references.push_back(
        {is_argument ? Reference::first_argument : Reference::variable, pc, pc + 8, page + *rest});
  }
  return references;
}

Address callee_before(std::string_view code, Address end) {
  if (code.size() < 4) return 0;
  const auto word = read_at<std::uint32_t>(code, code.size() - 4);
  return is_direct_call(word) ? end - 4 + 4 * signed_bits(word, 26) : 0;
}

std::optional<Address> unchained_caller(const Registers& registers, std::uint64_t frame_size,
                                        std::string_view stack) {
  if (frame_size == 0) return registers.link;
  if (registers.fp == registers.sp - 8 || stack.size() < 8) return std::nullopt;
  return read_at<Address>(stack, 0);  // in an epilogue, the link register is still that of the last call
}

// mcall keeps no copy, and the releases differ in where a function stores it before its first call. One that
// stores it nowhere hands it on, and that callee stores it in the second word of this frame.
std::uint32_t first_argument_slot(std::string_view code) {
  for (std::size_t at = 0; at + 4 <= code.size(); at += 4) {
    const auto word = read_at<std::uint32_t>(code, at);
    if (is_direct_call(word)) break;
    if ((word & 0xffc003ff) == 0xf90003e0) return 8 + 8 * (word >> 10 & 0xfff);  // str x0, [sp, #n]
  }
  return 16;
}

// The signal's handler has stored the link register just above the frame.
std::uint32_t interrupted_caller_slot(std::uint64_t frame_size) { return 8 + frame_size; }

}  // namespace

const Architecture kArm64{references_in,       callee_before,           unchained_caller,
                          first_argument_slot, interrupted_caller_slot, false};

}  // namespace profile
