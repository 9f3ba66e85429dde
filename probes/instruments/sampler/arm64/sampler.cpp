#include "probes/instruments/sampler/sampler.hpp"

#include "probes/instruments/sampler/sleep.hpp"

namespace instruments {

Interruption interruption_of(const ucontext_t& context) {
  constexpr std::uint32_t kSystemCall = 0xd4000001;
  const mcontext_t& registers = context.uc_mcontext;
  const auto* code = reinterpret_cast<const std::uint32_t*>(registers.pc);
  const bool woken = ends_a_sleep(static_cast<std::int64_t>(registers.regs[0])) && code[-1] == kSystemCall;
  return {registers.pc, registers.sp, registers.regs[29], registers.regs[30],
          woken || code[0] == kSystemCall};
}

}  // namespace instruments
