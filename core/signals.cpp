#include "core/signals.hpp"

#include "core/scheduler.hpp"

namespace gmp {
namespace {

constexpr std::size_t kHandlerStack = std::size_t{64} << 10;

struct sigaction previous_urgent;
struct sigaction previous_fault;

void on_urgent(int /*signal*/, siginfo_t* /*info*/, void* context) {
  on_preempt_signal(*static_cast<ucontext_t*>(context));
}

// Any other fault happens again on return, under the handler that was there before.
void on_fault(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const G* g = thread_g();
  const bool on_goroutine = g != nullptr && g->id != 0;
  if (on_goroutine && stack_overflowed(g, interrupted_sp(*static_cast<ucontext_t*>(context)))) {
    die_of_stack_overflow(g);
  }
  sigaction(SIGSEGV, &previous_fault, nullptr);
}

void install(int signal, void (*handler)(int, siginfo_t*, void*), struct sigaction& previous) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, &previous);
}

}  // namespace

SignalHandlers::SignalHandlers() {
  install(SIGURG, on_urgent, previous_urgent);
  install(SIGSEGV, on_fault, previous_fault);
}

SignalHandlers::~SignalHandlers() {
  sigaction(SIGURG, &previous_urgent, nullptr);
  sigaction(SIGSEGV, &previous_fault, nullptr);
}

SignalStack::SignalStack() : memory_(kHandlerStack + SIGSTKSZ) {
  stack_t stack{};
  stack.ss_sp = memory_.data();
  stack.ss_size = memory_.size();
  if (sigaltstack(&stack, &previous_) != 0) fatal("cannot give a thread a signal stack");

  sigset_t needed;
  sigemptyset(&needed);
  sigaddset(&needed, SIGURG);
  pthread_sigmask(SIG_UNBLOCK, &needed, &previous_mask_);
}

SignalStack::~SignalStack() {
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
  sigaltstack(&previous_, nullptr);
}

}  // namespace gmp
