// From registers and memory to stacks.
#pragma once

#include <span>

#include "probes/profile/arch.hpp"
#include "probes/profile/binary/go_binary.hpp"
#include "probes/profile/observations.hpp"
#include "probes/profile/watch/proc.hpp"

namespace profile {

class Unwinder {
 public:
  // `shift` is how far from its link-time addresses the program was loaded.
  Unwinder(const GoBinary& binary, Address shift) : binary_(binary), shift_(shift) {}

  // `returns` is the chain of frame pointers' return addresses, and `top` the stack from its pointer on.
  [[nodiscard]] Stack stack_of(const Registers& registers, std::string_view top,
                               std::span<const Address> returns) const;

  // The stack of a stopped thread, and if that is in the scheduler, of the goroutine that it left.
  [[nodiscard]] Sample sample_of(const Registers& registers, const Descriptor& memory) const;

  // Whether the stack is in one of the calls with which the runtime's threads wait.
  [[nodiscard]] bool sleeps(const Stack& stack) const;

 private:
  // A return address, and the frame of the function that it returns to.
  struct Link {
    Address pc;
    Address fp;
  };

  [[nodiscard]] std::vector<Link> chain(MemoryView& view, Address fp) const;
  // Returns whether the stack may go on.
  bool push(Stack& stack, Address pc) const;
  [[nodiscard]] std::string_view name_at(Address pc) const;
  template <typename Test>
  [[nodiscard]] bool runs(const Stack& stack, Test is_wanted) const;
  void follow(Sample& sample, Address g, bool still_ours, const Descriptor& memory) const;

  const GoBinary& binary_;
  Address shift_;
};

}  // namespace profile
