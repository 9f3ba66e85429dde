// What a sample's thread was doing: a part of switching, or one of the rows of the rest.
#pragma once

#include <optional>

#include "probes/profile/estimate/sites.hpp"
#include "results/model/phases.hpp"

namespace profile {

namespace activity {
inline constexpr std::string_view registers = "registers", parking = "parking", run_queue = "run_queue",
                                  spinning = "spinning", netpoll = "netpoll", timers = "timers",
                                  thread_sleep = "thread_sleep", thread_wake = "thread_wake",
                                  lock_wait = "lock_wait", blocking = "blocking", waking = "waking",
                                  creating = "creating", channels = "channels", stack_growth = "stack_growth",
                                  cgo = "cgo", syscall_entry = "syscall_entry", sysmon = "sysmon",
                                  profiling = "profiling";
}

namespace rest {
inline constexpr std::string_view channel_ops = "channel_ops", gc = "gc", allocation = "allocation",
                                  kernel = "kernel", c_code = "c_code", program = "program";
inline constexpr std::string_view all[] = {channel_ops, gc, allocation, kernel, c_code, program};
}  // namespace rest

struct Work {
  std::optional<results::Phase> phase;  // absent for the rest
  std::string_view name;                // of an activity, or of a row of the rest
  // Whether it is for the goroutine that the thread has left, and not for one that it runs.
  bool follows_stop = false;

  bool operator==(const Work&) const = default;
};

Work work_of(const Sample& sample, const Sites& sites);

// Whether the activity can put a thread to sleep, or wake one.
bool enters_kernel(std::string_view name);

}  // namespace profile
