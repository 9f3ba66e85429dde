#include "probes/instruments/sampler/sampler.hpp"

#include <cerrno>

namespace instruments {

Interruption interruption_of(const ucontext_t& context) {
  constexpr std::uint32_t kSystemCall = 0xd4000001;
  const mcontext_t& registers = context.uc_mcontext;
  const auto* code = reinterpret_cast<const std::uint32_t*>(registers.pc);
  // A call that the signal broke off has either failed or been wound back to start again.
  const bool failed = static_cast<std::int64_t>(registers.regs[0]) == -EINTR && code[-1] == kSystemCall;
  return {registers.pc, registers.sp, registers.regs[29], registers.regs[30],
          failed || code[0] == kSystemCall};
}

}  // namespace instruments
