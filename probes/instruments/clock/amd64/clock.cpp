#include "probes/instruments/clock/clock.hpp"

namespace instruments {

std::uint64_t Hardware::ticks() {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  asm volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
  return std::uint64_t{high} << 32 | low;
}

// Recent Intel cores fold a chain of small constants at renaming, so the addend is a register, and one whose
// value the core cannot know.
void Hardware::chain(std::uint64_t turns) {
  std::uint64_t sum = turns;
  asm volatile(".p2align 6; 1: .rept %c3; add %2, %0; .endr; dec %1; jnz 1b"
               : "+&r"(sum), "+&r"(turns)
               : "r"(&sum), "i"(kAddsPerTurn)
               : "cc");
}

void Hardware::check(std::uint64_t turns) {
  asm volatile(".p2align 6; 1: .rept %c1; nop; .endr; dec %0; jnz 1b"
               : "+r"(turns)
               : "i"(kNopsPerTurn)
               : "cc");
}

void Hardware::delay(std::uint64_t turns) { asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc"); }

}  // namespace instruments
