#include "probes/profile/arch.hpp"

#include <asm/perf_regs.h>
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include <cerrno>
#include <cstddef>

#include "probes/profile/broken_calls.hpp"

namespace profile {
namespace {

constexpr long kRestartUnlessHandled = -514;  // the kernel's ERESTARTNOHAND

}  // namespace

const unsigned kElfMachine = EM_X86_64;

std::vector<Reference> references_in(std::string_view code, Address start) {
  std::vector<Reference> references;
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(code[at]); };
  const auto add = [&](Reference::Kind kind, std::size_t at, std::size_t length) {
    references.push_back(
        {kind, start + at, start + at + length + read_at<std::int32_t>(code, at + length - 4)});
  };
  for (std::size_t at = 0; at + 7 <= code.size(); ++at) {
    if (byte(at) == 0xe8) add(Reference::call, at, 5);
    // A 64-bit mov or lea, relative to the instruction pointer.
    const std::uint8_t operation = byte(at + 1);
    if ((byte(at) & 0xfb) == 0x48 && (operation == 0x89 || operation == 0x8b || operation == 0x8d) &&
        (byte(at + 2) & 0xc7) == 0x05) {
      add(code.substr(at, 3) == "\x48\x8d\x05" ? Reference::first_argument : Reference::other, at, 7);
    }
  }
  return references;
}

const std::uint64_t kSampledRegisters = 1U << PERF_REG_X86_BP | 1U << PERF_REG_X86_SP | 1U << PERF_REG_X86_IP;

Registers sampled_registers(std::span<const std::uint64_t> values) {
  return {.pc = values[2], .sp = values[1], .fp = values[0]};
}

std::optional<Registers> stopped_registers(pid_t thread) {
  user_regs_struct all{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &all) != 0) return std::nullopt;
  return Registers{.pc = all.rip,
                   .sp = all.rsp,
                   .fp = all.rbp,
                   .g = all.r14,
                   .in_system_call = static_cast<long>(all.orig_rax) >= 0};
}

void restart_broken_call(pid_t thread, int /*signal*/) {
  user_regs_struct all{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &all) != 0 || static_cast<long>(all.rax) != -EINTR) return;
  if (const auto call = static_cast<long>(all.orig_rax); call == SYS_epoll_wait || is_broken_by_stops(call)) {
    ptrace(PTRACE_POKEUSER, thread, offsetof(user_regs_struct, rax), kRestartUnlessHandled);
  }
}

std::optional<Address> unchained_caller(const Registers& registers, std::int64_t frame_size,
                                        std::string_view stack) {
  const auto size = static_cast<std::uint64_t>(frame_size);

  if (size != 0 && registers.fp == registers.sp + size - 8) return std::nullopt;
  if (size + 8 > stack.size()) return std::nullopt;
  return read_at<Address>(stack, size);
}

// mcall pushes it there, whether or not the function does.
Address first_argument_slot(Address fp, std::string_view /*code*/) { return fp + 16; }

}  // namespace profile
