#include "probes/instruments/sampler/sampler.hpp"

#include "probes/instruments/sampler/sleep.hpp"

namespace instruments {
namespace {

bool is_system_call(std::uintptr_t address) {
  const auto* code = reinterpret_cast<const unsigned char*>(address);
  return code[0] == 0x0f && code[1] == 0x05;
}

}  // namespace

Interruption interruption_of(const ucontext_t& context) {
  const greg_t* registers = context.uc_mcontext.gregs;
  Interruption at;
  at.pc = registers[REG_RIP];
  at.sp = registers[REG_RSP];
  at.frame = registers[REG_RBP];
  // Between `push %rbp` and the move that follows it, the return address is one word further up.
  const auto* stack = reinterpret_cast<const std::uintptr_t*>(at.sp);
  at.return_address = stack[0] == at.frame ? stack[1] : stack[0];
  at.asleep = is_system_call(at.pc) || (ends_a_sleep(registers[REG_RAX]) && is_system_call(at.pc - 2));
  return at;
}

}  // namespace instruments
