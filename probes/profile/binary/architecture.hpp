// What reading Go's machine code and stacks needs to know of an architecture. Both are always built, so that
// either can be tested anywhere.
//
// On both, a frame pointer points to the caller's frame pointer, and the return address follows that.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "probes/profile/binary/image.hpp"

namespace profile {

// An instruction that names an address.
struct Reference {
  enum Kind {
    call,            // `target` is 0 if it is indirect
    first_argument,  // the address goes into the register of a call's first argument
    variable,
    field,  // `target` is a constant that is added to a register
  };

  Kind kind;
  Address pc;
  Address next;  // for a call, the return address
  Address target;
};

struct Registers {
  Address pc = 0;
  Address sp = 0;
  Address fp = 0;
  Address link = 0;  // 0 where the architecture has none
};

struct Architecture {
  // In the order of the code, which must begin with an instruction.
  std::vector<Reference> (*references_in)(std::string_view code, Address start);

  // The target of the call that ends where this code does; 0 if it is not direct.
  Address (*callee_before)(std::string_view code, Address end);

  // The return address of a function that is not, or not yet, in the chain of frame pointers. `stack` begins
  // at the stack pointer, which the function has moved by `frame_size`.
  std::optional<Address> (*unchained_caller)(const Registers& registers, std::uint64_t frame_size,
                                             std::string_view stack);

  // Where, from its frame pointer, the function with this code keeps its first argument across calls.
  std::uint32_t (*first_argument_slot)(std::string_view code);

  // Where, from its frame pointer, a call that a signal injected has the return address of a function that
  // it interrupted and that had no frame.
  std::uint32_t (*interrupted_caller_slot)(std::uint64_t frame_size);

  // Whether a call pushes its return address. Then mcall pushes the goroutine as well, and a callee's frame
  // pointer lies at a fixed distance below its caller's.
  bool pushes_return_address;
};

extern const Architecture kAmd64;
extern const Architecture kArm64;

}  // namespace profile
