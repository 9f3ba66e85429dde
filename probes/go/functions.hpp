// The role of each function of Go's runtime that `switch` or `profile` must know. Both take their borders
// from here, so that a phase means one thing.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "probes/go/releases.hpp"

namespace go {

enum class Role : std::uint8_t {
  none,
  // The borders of the phases.
  leaving,     // saves a goroutine, and calls a function on g0
  preempting,  // what a signal injects
  resuming,    // enters a goroutine
  helping,     // called by both sides, and part of its caller's phase
  starting,    // where a new thread enters the scheduler
  // On g0.
  borrowing,  // runs a function on g0, and returns
  parking,    // puts the goroutine aside
  scheduling,
  spinning,
  running_timers,
  growing,
  freeing_stack,
  monitoring,
  // On either stack.
  thread_wake,
  thread_sleep,
  netpoll,
  locking,  // one of the runtime's own locks
  pausing,  // in a loop or in the kernel; for a lock, if that is the caller
  timer_heap,
  // On a goroutine's stack.
  blocking,
  waking,
  creating,
  channels,
  calling_c,
  entering_kernel,
  profiling,
  collecting,
  allocating,
  // What a timer calls.
  wakes_sleeper,
  sends_time,
  starts_callback,
};

enum Trait : unsigned {
  kEndsStack = 1,      // what seems to have called it is left over from an earlier time
  kTakesStopped = 2,   // its first argument is the goroutine that stopped
  kTakesWoken = 4,     // its first argument is the goroutine that it makes ready
  kOnlyWhereUsed = 8,  // the linker leaves it out of a program that does not need it
};

struct Function {
  std::string_view name;
  Role role = Role::none;
  std::string_view reason{};  // for a stop or a wake-up within it
  unsigned traits = 0;
  int since = kOldest;
  int until = kNewest;

  [[nodiscard]] bool is_in(int minor) const { return since <= minor && (minor <= until || until == kNewest); }
};

std::span<const Function> functions();

// A closure has the entry of the function that it was written in. Any other name has one with no role.
const Function& function_named(std::string_view function);

std::vector<std::string> names_with(Role role);

namespace reason {
inline constexpr std::string_view exit = "exit", preempted = "preempted", yield = "Gosched",
                                  network = "IO wait", sleep = "sleep", collector = "GC", creation = "go",
                                  system_call = "syscall", mutex = "mutex";
}

// Functions whose code shows where the runtime keeps something, or that stand for a state of a thread.
namespace name {
inline constexpr std::string_view mcall = "runtime.mcall", morestack = "runtime.morestack",
                                  goexit = "runtime.goexit", schedule = "runtime.schedule",
                                  sysmon = "runtime.sysmon", newstack = "runtime.newstack",
                                  mallocgc = "runtime.mallocgc", cgocall = "runtime.cgocall",
                                  parked_on_g0 = "runtime.systemstack_switch", makes_g = "runtime.malg",
                                  makes_p = "runtime.procresize", lists_g = "runtime.allgadd",
                                  lists_m = "runtime.mcommoninit", changes_status = "runtime.casgstatus",
                                  records_wait = "runtime.(*timeHistogram).record",
                                  yields = "runtime.goschedImpl", queues_globally = "runtime.globrunqput",
                                  obeys_stop = "runtime.gcstopm", reads_last_poll = "runtime.wakeNetPoller",
                                  counts_poll_waiter = "runtime.netpollblockcommit", locks = "runtime.lock2",
                                  called_from_c = "runtime.cgocallback", sleeps_briefly = "runtime.usleep",
                                  parks = "runtime.gopark", exits = "runtime.goexit1",
                                  opens_plugin = "plugin.open", asks_for_collection = "runtime.GC";
// Each of Go's own tools has functions in these packages, which no other program may import.
inline constexpr std::string_view toolchain_prefix = "cmd/internal/";
}  // namespace name

// Whether the function moves the stack pointer in ways that the binary's tables do not follow.
bool moves_stack(std::string_view function);

}  // namespace go
