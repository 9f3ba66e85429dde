#pragma once

#include <csignal>
#include <vector>

namespace gmp {

// While it lives, SIGURG preempts and a fault in a guard page is reported as a stack overflow.
class SignalHandlers {
 public:
  SignalHandlers();
  SignalHandlers(const SignalHandlers&) = delete;
  SignalHandlers& operator=(const SignalHandlers&) = delete;
  ~SignalHandlers();
};

// While it lives, this thread's handlers have a stack of their own. The kernel's frame alone would not fit on
// a goroutine's, and an overflow cannot be reported on the stack that overflowed.
class SignalStack {
 public:
  SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack();

 private:
  std::vector<char> memory_;
  stack_t previous_{};
  sigset_t previous_mask_{};
};

}  // namespace gmp
