// The instructions that a thread executes, one by one.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "probes/instruments/stepper/decode.hpp"

namespace instruments {

// A repeated string instruction counts once. The vDSO does not count.
class Stepper {
 public:
  virtual ~Stepper() = default;

  // Runs on a little, and appends what was executed, which may be nothing.
  virtual void advance(std::vector<Executed>& executed) = 0;

  // Whether the thread runs on between instructions, which is some hundred times faster than stopping at
  // each.
  [[nodiscard]] virtual bool is_fast() const { return false; }
};

// Steps one thread of a child that is about to stop itself. Throws CannotStep if ptrace is refused.
std::unique_ptr<Stepper> ptrace_stepper(pid_t process, pid_t thread);

// Reads qemu-user's log of one-instruction blocks, following the thread that first reaches `start`.
std::unique_ptr<Stepper> qemu_log_stepper(std::function<std::optional<std::string_view>()> next_line,
                                          const Program& program, std::string_view arch, std::uint64_t start);

}  // namespace instruments
