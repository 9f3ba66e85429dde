#include "probes/instruments/process/interrupt.hpp"

#include <csignal>

namespace probes {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) {
      continue;
    }
    action = {};
    action.sa_handler = [](int) { interrupted = 1; };
    // poll is broken off all the same, and writing the results is not.
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    sigprocmask(SIG_UNBLOCK, &set, nullptr);
  }
}

void throw_if_interrupted() {
  if (interrupted != 0) {
    throw Interrupted();
  }
}

}  // namespace probes
