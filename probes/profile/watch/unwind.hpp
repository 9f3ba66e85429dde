// From the raw words of stacks to their functions and lines.
#pragma once

#include <span>

#include "probes/profile/watch/capture.h"
#include "probes/profile/watch/code.hpp"
#include "probes/profile/watch/memory.hpp"

namespace profile {

capture_layout capture_layout_of(const GoBinary& binary, Address shift);

class Unwinder {
 public:
  Unwinder(Code& code, const Memory& memory);

  Sample sample_of(const capture& raw);

  // What the kernel's side would capture for a thread that stands still with these registers.
  const capture& capture_of(const Registers& registers, Address thread_record);

  // One that is thought not to run. With `has_exited`, one whose exit a thread is handling.
  Goroutine goroutine_at(Address g, bool has_exited = false);
  // The stack that a goroutine left to go to g0, from where it will return. Empty if it is not there.
  Stack suspended_stack(Address g);

  // Adds the calls in progress at an instruction, and says whether it is Go's.
  bool push(Stack& stack, Address pc);

 private:
  // Adds the callers, and says whether they reach the end of a stack.
  bool extend(Stack& stack, const capture& raw, const capture_chain& chain);
  Stack saved_stack(const capture& raw, const capture_goroutine& saved);
  Goroutine goroutine_of(const capture& raw, const capture_goroutine& saved, bool has_exited);
  const capture& capture_goroutine_at(Address g);
  [[nodiscard]] bool is_on_g0(const Stack& stack) const;

  Code& code_;
  const Memory& memory_;
  capture_layout layout_;
  std::unique_ptr<capture> scratch_ = std::make_unique<capture>();
};

}  // namespace profile
