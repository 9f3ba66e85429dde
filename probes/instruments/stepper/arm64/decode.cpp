#include "probes/instruments/stepper/decode.hpp"

#include <algorithm>
#include <cstring>

namespace instruments::arm64 {
namespace {

bool matches(std::uint32_t word, std::uint32_t mask, std::uint32_t bits) { return (word & mask) == bits; }

// The signed count of words in the field of `width` bits that starts at bit 5, in bytes.
std::int64_t distance(std::uint32_t word, int width) {
  return std::int64_t{static_cast<std::int32_t>(word << (27 - width)) >> (32 - width)} * 4;
}

}  // namespace

bool is_load_exclusive(std::uint32_t word) {
  return matches(word, 0x3fe00000, 0x08400000) || matches(word, 0xbfe00000, 0x88600000);
}

bool is_store_exclusive(std::uint32_t word) {
  return matches(word, 0x3fe00000, 0x08000000) || matches(word, 0xbfe00000, 0x88200000);
}

bool is_locked(std::uint32_t word) {
  // With bit 15 set, this group holds SWP and also plain acquiring loads.
  const bool arithmetic = matches(word, 0x3f208c00, 0x38200000);
  const bool swap = matches(word, 0x3f20fc00, 0x38208000);
  const bool compare_and_swap =
      matches(word, 0x3fa07c00, 0x08a07c00) || matches(word, 0xbfa07c00, 0x08207c00);
  const bool store_release = matches(word, 0x3fe08000, 0x08808000);
  return arithmetic || swap || compare_and_swap || store_release || is_store_exclusive(word);
}

Executed decode(Code code, std::uint64_t pc) {
  std::uint32_t word = 0;
  std::memcpy(&word, code.data(), std::min(sizeof word, code.size()));
  // The masks leave out the bits that ask for pointer authentication.
  const Flow flow = matches(word, 0xfc000000, 0x94000000) || matches(word, 0xfefff000, 0xd63f0000)
                        ? Flow::call
                    : matches(word, 0xfffff000, 0xd65f0000) ? Flow::back
                    : matches(word, 0xfefff000, 0xd61f0000) ? Flow::indirect_jump
                                                            : Flow::onward;
  return {pc, is_locked(word), flow};
}

std::optional<Call> call_before(const Program& program, std::uint64_t return_address) {
  const std::uint64_t pc = return_address - 4;
  const Code code = program.code_at(pc);
  if (code.size() < 4 || decode(code, pc).flow != Flow::call) {
    return std::nullopt;
  }
  std::uint32_t word = 0;
  std::memcpy(&word, code.data(), sizeof word);
  const bool direct = matches(word, 0xfc000000, 0x94000000);
  return Call{direct ? pc + (static_cast<std::int32_t>(word << 6) >> 4) : 0};
}

std::optional<std::uint64_t> conditional_target(std::uint32_t word, std::uint64_t pc) {
  const bool on_flags = matches(word, 0xff000000, 0x54000000);
  const bool on_zero = matches(word, 0x7e000000, 0x34000000);
  if (on_flags || on_zero) {
    return pc + distance(word, 19);
  }
  if (const bool on_bit = matches(word, 0x7e000000, 0x36000000); on_bit) {
    return pc + distance(word, 14);
  }
  return std::nullopt;
}

}  // namespace instruments::arm64
