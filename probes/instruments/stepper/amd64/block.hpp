// Copies of the stepped program's blocks, which end in the dispatcher where the originals jump, call or
// return.
#pragma once

#include <cstdint>
#include <vector>

#include "probes/instruments/stepper/decode.hpp"

namespace instruments::amd64 {

struct Block {
  std::vector<Executed> instructions;  // empty if the first can run only in its own place
  std::vector<std::uint8_t> copy;
};

// `code` lies at `pc`. The copy is to lie at `place`, in the stepper's memory that starts at `base`. It
// pushes the program's own return addresses, so the stacks never show that it ran.
Block copy_block(Code code, std::uint64_t pc, std::uint64_t base, std::uint64_t place);

}  // namespace instruments::amd64
