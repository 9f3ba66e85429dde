#include "probes/profile/estimate/work.hpp"

#include <algorithm>

namespace profile {
namespace {

using go::Role;
using results::kOutside;
using results::kSchedule;

// What the runtime does for its threads, on whichever stack. The innermost counts.
std::string_view chore_of(Frames frames, const Sites& sites) {
  for (std::size_t index = 0; index < frames.size(); ++index) {
    switch (sites.known(frames[index]).role) {
      case Role::thread_wake:
        return activity::thread_wake;
      case Role::thread_sleep:
        return activity::thread_sleep;
      case Role::netpoll:
        return activity::netpoll;
      case Role::spinning:
        return activity::spinning;
      case Role::running_timers:
      case Role::timer_heap:
        return activity::timers;
      case Role::profiling:
        return activity::profiling;
      case Role::pausing:
        if (sites.has(frames.subspan(index), Role::locking)) return activity::lock_wait;
        break;
      default:
        break;
    }
  }
  return {};
}

std::string_view own_stack_activity(Frames frames, const Sites& sites) {
  std::string_view innermost;
  for (const std::uint32_t frame : frames) {
    switch (sites.known(frame).role) {
      case Role::blocking:
        return activity::blocking;
      case Role::waking:
        return activity::waking;
      case Role::creating:
        return activity::creating;
      case Role::channels:
        return activity::channels;
      case Role::calling_c:
        return activity::cgo;
      case Role::timer_heap:
        return activity::timers;
      case Role::entering_kernel:
        innermost = activity::syscall_entry;  // unless it is for a call of C
        break;
      default:
        break;
    }
  }
  return innermost;
}

std::optional<Work> work_on_g0(Frames thread, const Sites& sites) {
  const auto leaf = std::ranges::find_if(
      thread, [&](std::uint32_t frame) { return sites.known(frame).role != Role::helping; });
  const bool below_mcall = std::ranges::any_of(
      thread, [&](std::uint32_t frame) { return sites.known(frame).name == go::name::mcall; });
  const Role role = leaf != thread.end() ? sites.known(*leaf).role : Role::none;
  if (role == Role::leaving || role == Role::preempting)
    return Work{results::kGToG0, activity::registers, below_mcall};
  if (role == Role::resuming) return Work{results::kG0ToG, activity::registers, true};
  const bool schedules = sites.has(thread, Role::scheduling);
  if (schedules || below_mcall || sites.has(thread, Role::parking)) {
    // An exit frees a stack only if that has grown.
    const std::string_view chore =
        sites.has(thread, Role::freeing_stack) ? activity::stack_growth : chore_of(thread, sites);
    return Work{kSchedule,
                !chore.empty() ? chore
                : schedules    ? activity::run_queue
                               : activity::parking,
                true};
  }
  if (sites.has(thread, Role::growing)) return Work{kSchedule, activity::stack_growth};
  if (sites.has(thread, Role::monitoring)) return Work{kOutside, activity::sysmon};
  return std::nullopt;
}

}  // namespace

Work work_of(const Sample& sample, const Sites& sites) {
  if (const auto work = work_on_g0(sample.thread, sites)) return *work;
  const Frames own = sites.plumbing_of(sample.thread);
  if (sites.has(own, Role::collecting)) return {std::nullopt, rest::gc};
  const std::string_view name = own_stack_activity(own, sites);
  // The runtime itself calls the kernel's clock, and starts threads through C.
  const bool in_c = !own.empty() && sites.place(own[0]).function == kNotGo;
  const std::string_view chore = name.empty() ? name : chore_of(own, sites);
  if (in_c && (sample.thread.size() == 1 ||
               (name == activity::cgo && chore.empty() && !sites.has(own, Role::entering_kernel))))
    return {std::nullopt, rest::c_code};
  if (!name.empty()) return {kOutside, chore.empty() ? name : chore};
  if (sites.has(own, Role::allocating)) return {std::nullopt, rest::allocation};
  return {std::nullopt, sample.in_kernel ? rest::kernel : rest::program};
}

bool enters_kernel(std::string_view name) {
  using namespace activity;
  return name == thread_wake || name == thread_sleep || name == lock_wait || name == netpoll ||
         name == spinning;
}

}  // namespace profile
