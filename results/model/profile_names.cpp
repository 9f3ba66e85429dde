#include "results/model/profile_names.hpp"

#include <algorithm>
#include <charconv>

#include "results/model/text.hpp"

namespace results {
namespace {

struct Meaning {
  std::string_view group;
  std::string_view name;
  std::string_view text;
};

constexpr Meaning meanings[] = {
    {"phase", "g_to_g0", "leave the goroutine for the scheduler's stack"},
    {"phase", "schedule", "all work on the scheduler's stack"},
    {"phase", "g0_to_g", "enter the next goroutine"},
    {"phase", "outside", "block, wake and start, on a goroutine's stack"},
    {"activity", "parking", "put the stopped goroutine aside"},
    {"activity", "run_queue", "take the next goroutine from a queue"},
    {"activity", "registers", "save and load registers"},
    {"activity", "spinning", "look for work on other Ps"},
    {"activity", "netpoll", "poll the network"},
    {"activity", "timers", "set and run timers"},
    {"activity", "thread_sleep", "put a thread with no work to sleep"},
    {"activity", "thread_wake", "wake a sleeping thread"},
    {"activity", "lock_wait", "wait for a lock of the runtime"},
    {"activity", "blocking", "get ready to stop"},
    {"activity", "waking", "make another goroutine ready"},
    {"activity", "creating", "start a goroutine"},
    {"activity", "channels", "channel code"},
    {"activity", "stack_growth", "move a goroutine to a larger stack"},
    {"activity", "cgo", "cross into C and back"},
    {"activity", "syscall_entry", "enter and leave system calls"},
    {"activity", "sysmon", "the runtime's monitor thread"},
    {"rest", "channel_ops", "channel code that stopped and woke nobody"},
    {"rest", "gc", "the garbage collector"},
    {"rest", "allocation", "allocate memory"},
    {"rest", "kernel", "the program's system calls and page faults"},
    {"rest", "c_code", "code in C"},
    {"rest", "program", "all other Go code"},
    {"delay", "run_queue", "goroutines wait for a P"},
    {"delay", "poll", "no thread polls the network"},
    {"delay", "timers", "a timer is due and has not run"},
    {"delay", "stopped_world", "the world is stopped"},
    {"delay", "kernel_queue", "threads wait for a CPU"},
    {"delay", "throttled", "the CPU quota is used up"},
};

// An import path has no bracket, and the type arguments after a function's name may hold other paths.
std::string_view without_path(std::string_view word) {
  const std::size_t slash = word.substr(0, word.find_first_of("[(")).rfind('/');
  return slash == std::string_view::npos ? word : word.substr(slash + 1);
}

}  // namespace

std::optional<SiteParts> parts_of(std::string_view site) {
  const std::size_t colon = site.rfind(':');
  const std::size_t space = site.rfind(' ', colon);
  if (site.starts_with('(') || colon == std::string_view::npos || space == std::string_view::npos) return {};
  SiteParts parts{site.substr(0, space), site.substr(space + 1, colon - space - 1)};
  const char* const end = site.data() + site.size();
  if (std::from_chars(site.data() + colon + 1, end, parts.line).ptr != end) return {};
  return parts;
}

std::string brief_site(std::string_view site) {
  std::string brief;
  for (std::size_t end = 0; !site.empty(); site.remove_prefix(end)) {
    end = std::min(site.find(' '), site.size() - 1) + 1;
    brief += without_path(site.substr(0, end));
  }
  return brief;
}

std::string_view meaning_of_row(std::string_view group, std::string_view name) {
  for (const Meaning& meaning : meanings) {
    if (meaning.group == group && meaning.name == name) return meaning.text;
  }
  return {};
}

std::string time_text(double ns) {
  if (ns < 1e3) return figure_text(ns) + " ns";
  if (ns < 1e6) return figure_text(ns / 1e3) + " µs";
  return ns < 1e9 ? figure_text(ns / 1e6) + " ms" : figure_text(ns / 1e9) + " s";
}

}  // namespace results
