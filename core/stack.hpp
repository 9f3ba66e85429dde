// Goroutine stacks. Nothing says which words of a C++ program point into a stack, so one cannot be moved as
// Go's are. Each has a fixed range of addresses instead, in which its limit starts at 2 KiB and doubles.
#pragma once

#include <cstddef>
#include <vector>

#include "core/g.hpp"
#include "core/os.hpp"

namespace gmp {

// Hands out ranges, and unmaps them all when destroyed. Not thread-safe.
//
// Below each range lies one unused page. It is made to fault while the kernel's limit on mappings allows.
// After that, the word below it is a canary, which costs no memory because it shares the top page of the next
// stack.
class StackArena {
 public:
  explicit StackArena(std::size_t page = page_size());
  StackArena(const StackArena&) = delete;
  StackArena& operator=(const StackArena&) = delete;
  ~StackArena();

  // At least `bytes`, less 2 KiB and the canary's room.
  Reservation reserve(std::size_t bytes);

 private:
  struct Chunk {
    Stack range;
    std::size_t slot_size = 0;
    std::uintptr_t unused = 0;  // the first address not handed out
  };

  void map_chunk(std::size_t slot_size);

  const std::size_t page_;
  std::vector<Chunk> chunks_;
  std::size_t reserved_ = 0;
  std::size_t guards_left_;
};

// Gives `g` the smallest stack.
void reset_stack(G* g);

// Whether `g`, last seen at `sp`, has gone below its range.
bool stack_overflowed(const G* g, std::uintptr_t sp);
[[noreturn]] void die_of_stack_overflow(const G* g);

}  // namespace gmp
