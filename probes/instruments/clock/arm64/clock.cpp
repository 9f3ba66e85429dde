#include "probes/instruments/clock/clock.hpp"

namespace instruments {

std::uint64_t Hardware::ticks() {
  std::uint64_t ticks = 0;
  asm volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
  return ticks;
}

void Hardware::chain(std::uint64_t turns) {
  std::uint64_t sum = turns;
  asm volatile(".p2align 6; 1: .rept %c3; add %0, %0, %2; .endr; subs %1, %1, #1; b.ne 1b"
               : "+&r"(sum), "+&r"(turns)
               : "r"(&sum), "i"(kAddsPerTurn)
               : "cc");
}

void Hardware::check(std::uint64_t turns) {
  asm volatile(".p2align 6; 1: .rept %c1; nop; .endr; subs %0, %0, #1; b.ne 1b"
               : "+r"(turns)
               : "i"(kNopsPerTurn)
               : "cc");
}

void Hardware::delay(std::uint64_t turns) {
  asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
}

}  // namespace instruments
