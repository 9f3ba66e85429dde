// The runtime's functions that both the unwinder and the attribution must know.
#pragma once

#include <algorithm>
#include <string_view>

namespace profile {

inline constexpr std::string_view kMcall = "runtime.mcall";
// On arm64, all but the newest releases end the chain of frame pointers here, short of the goroutine that
// called.
inline constexpr std::string_view kSystemStack = "runtime.systemstack";
inline constexpr std::string_view kScheduler = "runtime.schedule";

// They run on g0, take the goroutine that stopped as their first argument, and go on to schedule.
inline bool takes_stopped_goroutine(std::string_view function) {
  constexpr std::string_view names[] = {"runtime.park_m",       "runtime.goschedImpl",    "runtime.goexit0",
                                        "runtime.exitsyscall0", "runtime.exitsyscallNoP", "runtime.goyield_m",
                                        "runtime.preemptPark",  "runtime.coroswitch_m"};
  return std::ranges::count(names, function) != 0;
}

// A stack on g0 ends at these. Some releases leave a frame pointer that leads on into a goroutine's stack,
// which may by now be running elsewhere.
inline bool ends_stack(std::string_view function) {
  return function == kMcall || function == "runtime.morestack" || function == "runtime.mstart" ||
         function == "runtime.goexit";
}

}  // namespace profile
