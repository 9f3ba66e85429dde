#include "probes/profile/arch.hpp"

#include <asm/perf_regs.h>
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <cerrno>
#include <cstdlib>

#include "probes/profile/broken_calls.hpp"
#include "probes/profile/watch/proc.hpp"

namespace profile {
namespace {

constexpr std::uint32_t kSystemCall = 0xd4000001;  // svc #0

std::int64_t signed_bits(std::uint64_t value, unsigned bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

bool is_call(std::uint32_t word) { return word >> 26 == 0x25; }

std::optional<user_regs_struct> registers_of(pid_t thread) {
  user_regs_struct all{};
  iovec place{&all, sizeof all};
  return ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) == 0 ? std::optional(all) : std::nullopt;
}

std::uint32_t instruction_at(pid_t thread, Address pc) {
  return ptrace(PTRACE_PEEKTEXT, thread, pc, nullptr);
}

// The code of Go's Syscall6, up to `end`: it loads its six arguments from the stack, and makes the call.
// Returns where it begins.
std::optional<Address> go_call_ending_at(pid_t thread, Address end) {
  constexpr Address kArguments = 6;
  constexpr std::uint32_t kLoadFromStack = 0xf94003e0;  // ldr x0, [sp]
  const Address start = end - 4 * (kArguments + 1);
  for (Address x = 0; x < kArguments; ++x) {
    if (instruction_at(thread, start + 4 * x) != (kLoadFromStack | (x + 2) << 10 | x)) return std::nullopt;
  }
  return instruction_at(thread, end - 4) == kSystemCall ? std::optional(start) : std::nullopt;
}

bool has_signal_to_take(pid_t thread) {
  const auto set = [&](const char* name) {
    return std::strtoull(status_of(thread, name).c_str(), nullptr, 16);
  };
  return ((set("SigPnd") | set("ShdPnd")) & ~set("SigBlk")) != 0;
}

}  // namespace

const unsigned kElfMachine = EM_AARCH64;

std::vector<Reference> references_in(std::string_view code, Address start) {
  std::vector<Reference> references;
  for (std::size_t at = 0; at + 8 <= code.size(); at += 4) {
    const auto word = read_at<std::uint32_t>(code, at);
    const Address pc = start + at;
    if (is_call(word)) references.push_back({Reference::call, pc, pc + 4 * signed_bits(word, 26)});
    // An address is an adrp for its page, and then an add, a load or a store for the rest.
    const auto next = read_at<std::uint32_t>(code, at + 4);
    if ((word & 0x9f000000) != 0x90000000 || (next >> 5 & 31) != (word & 31)) continue;
    const Address page = (pc & ~Address{0xfff}) + 4096 * signed_bits((word >> 5) << 2 | (word >> 29 & 3), 21);
    const Address rest = next >> 10 & 0xfff;
    if (next >> 22 == 0x244) {
      references.push_back(
          {(next & 31) == 0 ? Reference::first_argument : Reference::other, pc, page + rest});
    } else if (next >> 23 == 0x1f2) {
      references.push_back({Reference::other, pc, page + 8 * rest});
    }
  }
  return references;
}

const std::uint64_t kSampledRegisters = 1UL << PERF_REG_ARM64_X29 | 1UL << PERF_REG_ARM64_LR |
                                        1UL << PERF_REG_ARM64_SP | 1UL << PERF_REG_ARM64_PC;

Registers sampled_registers(std::span<const std::uint64_t> values) {
  return {.pc = values[3], .sp = values[2], .fp = values[0], .link = values[1]};
}

std::optional<Registers> stopped_registers(pid_t thread) {
  const std::optional<user_regs_struct> all = registers_of(thread);
  if (!all) return std::nullopt;
  // The kernel has forgotten the call by now, and has stepped back to it if it is to be restarted.
  const bool in_system_call =
      instruction_at(thread, all->pc - 4) == kSystemCall || instruction_at(thread, all->pc) == kSystemCall;
  return Registers{all->pc, all->sp, all->regs[29], all->regs[30], all->regs[28], in_system_call};
}

// The result has replaced the call's first argument, and ptrace offers no copy of that. Go's own code has
// one on its stack, and is sent back to load it again.
void restart_broken_call(pid_t thread, int signal) {
  std::optional<user_regs_struct> all = registers_of(thread);
  if (!all || static_cast<long>(all->regs[0]) != -EINTR ||
      !is_broken_by_stops(static_cast<long>(all->regs[8])))
    return;
  const std::optional<Address> start = go_call_ending_at(thread, all->pc);
  if (!start || signal != 0 || has_signal_to_take(thread)) return;
  all->pc = *start;
  iovec place{&*all, sizeof *all};
  ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &place);
}

std::optional<Address> unchained_caller(const Registers& registers, std::int64_t frame_size,
                                        std::string_view stack) {
  if (frame_size == 0) return registers.link;
  if (registers.fp == registers.sp - 8 || stack.size() < 8) return std::nullopt;
  return read_at<Address>(stack, 0);  // in an epilogue, the link register is still that of the last call
}

// mcall keeps no copy, and the releases differ in where a function stores it before its first call. One that
// stores it nowhere hands it on, and that callee stores it in the second word of this frame.
Address first_argument_slot(Address fp, std::string_view code) {
  const Address sp = fp + 8;
  for (std::size_t at = 0; at + 4 <= code.size(); at += 4) {
    const auto word = read_at<std::uint32_t>(code, at);
    if (is_call(word)) break;
    if ((word & 0xffc003ff) == 0xf90003e0) return sp + 8 * Address{word >> 10 & 0xfff};  // str x0, [sp, #n]
  }
  return sp + 8;
}

}  // namespace profile
