#pragma once

#include "core/state.hpp"

namespace gmp {

// Keeps the goroutine running on a P from leaving its system call, if it is in one, so that the P can be
// taken.
class SyscallHold {
 public:
  explicit SyscallHold(P* p);
  SyscallHold(const SyscallHold&) = delete;
  SyscallHold& operator=(const SyscallHold&) = delete;
  ~SyscallHold() { release(); }

  explicit operator bool() const { return g_ != nullptr; }

  // Takes the P from its M, and ends the hold.
  void take_p();

 private:
  void release();

  G* g_ = nullptr;
};

}  // namespace gmp
