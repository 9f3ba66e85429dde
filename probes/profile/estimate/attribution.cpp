#include "probes/profile/estimate/attribution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probes/profile/runtime_names.hpp"

namespace profile {
namespace {

// `functions` is a list of names between spaces. One that ends in a dot stands for all that begin so.
struct Rule {
  std::string_view result;
  std::string_view functions;
};

constexpr Rule kActivities[] = {
    {"thread_wake", "runtime.startm runtime.notewakeup runtime.netpollBreak runtime.startlockedm"},
    {"thread_sleep", "runtime.stopm runtime.mPark runtime.stoplockedm runtime.gcstopm"},
    {"lock_wait",
     "runtime.osyield runtime.procyield runtime.procyieldAsm runtime.semasleep runtime.semawakeup"},
    {"netpoll", "runtime.netpoll"},
    {"timers", "runtime.checkTimers runtime.(*timers). runtime.(*timer). runtime.resetForSleep"},
    {"spinning",
     "runtime.stealWork runtime.checkRunqsNoP runtime.checkIdleGCNoP runtime.checkTimersNoP runtime.pidleput "
     "runtime.resetspinning"}};

constexpr Rule kSchedulerEntries[] = {{"exit", "runtime.goexit0"},
                                      {"Gosched", "runtime.gosched_m runtime.goschedguarded_m"},
                                      {"preempted", "runtime.gopreempt_m runtime.preemptPark"},
                                      {"syscall", "runtime.exitsyscall0 runtime.exitsyscallNoP"},
                                      {"coroutine", "runtime.coroswitch_m"},
                                      {"mutex", "runtime.goyield_m"}};

// On a goroutine's own stack. The innermost match decides, and an empty result is other work.
constexpr Rule kOwnStackWork[] = {
    {"", "runtime.gcAssistAlloc runtime.gcStart runtime.newstack runtime.sysmon"},
    {"waking",
     "runtime.goready runtime.ready runtime.closechan runtime.semrelease1 sync.runtime_notifyListNotifyOne "
     "sync.runtime_notifyListNotifyAll"},
    {"creating", "runtime.newproc runtime.newproc.func1 runtime.newproc1"},
    {"blocking",
     "runtime.gopark runtime.Gosched runtime.goyield runtime.goexit1 runtime.semacquire1 time.Sleep "
     "runtime.netpollblock sync.runtime_notifyListWait runtime.asyncPreempt runtime.coroswitch"},
    {"channels",
     "runtime.chansend runtime.chansend1 runtime.chanrecv runtime.chanrecv1 runtime.chanrecv2 "
     "runtime.selectgo"}};

// The outermost match decides, so that a semaphore is named for what it is part of.
constexpr Rule kReasons[] = {
    {"chan receive", "runtime.chanrecv runtime.chanrecv1 runtime.chanrecv2"},
    {"chan send", "runtime.chansend runtime.chansend1"},
    {"chan close", "runtime.closechan"},
    {"select", "runtime.selectgo runtime.block"},
    {"mutex", "sync.(*Mutex). internal/sync.(*Mutex). sync.(*RWMutex). internal/poll.(*fdMutex)."},
    {"WaitGroup", "sync.(*WaitGroup).Wait sync.(*WaitGroup).Add"},
    {"Cond", "sync.(*Cond)."},
    {"semaphore", "runtime.semacquire1 runtime.semrelease1"},
    {"IO wait", "runtime.netpollblock runtime.netpollgoready"},
    {"sleep", "time.Sleep"},
    {"Gosched", "runtime.Gosched"},
    {"go", "runtime.newproc runtime.newproc.func1 runtime.newproc1"},
    {"exit", "runtime.goexit1"},
    {"preempted", "runtime.asyncPreempt"},
    {"coroutine", "runtime.coroswitch"},
    {"GC",
     "runtime.gcBgMarkWorker runtime.bgsweep runtime.bgscavenge runtime.gcAssistAlloc runtime.gcStart "
     "runtime.GC runtime.forcegchelper"}};

// The first element of each import path in the standard library.
constexpr std::string_view kStandardLibrary =
    "archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar "
    "flag "
    "fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp "
    "runtime "
    "slices sort strconv strings structs sync syscall testing text time unicode unique vendor weak";

// Packages that wait on behalf of their caller.
constexpr std::string_view kPlumbing =
    "runtime sync syscall os io bufio net time context crypto/tls net/textproto";

bool lists(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(' '));
    if (word.ends_with('.') ? name.starts_with(word) : name == word) return true;
    list.remove_prefix(std::min(word.size() + 1, list.size()));
  }
  return false;
}

const Rule* rule_for(std::span<const Rule> rules, const Frame& frame) {
  const auto found = std::find_if(rules.begin(), rules.end(),
                                  [&](const Rule& rule) { return lists(rule.functions, frame.function); });
  return found == rules.end() ? nullptr : &*found;
}

const Rule* innermost(std::span<const Rule> rules, Frames frames) {
  for (const Frame& frame : frames) {
    if (const Rule* rule = rule_for(rules, frame)) return rule;
  }
  return nullptr;
}

bool runs(Frames frames, std::string_view functions) {
  return std::any_of(frames.begin(), frames.end(),
                     [&](const Frame& frame) { return lists(functions, frame.function); });
}

std::string_view package_of(const Frame& frame) {
  const std::string_view name = frame.function.substr(0, frame.function.find_first_of("[("));
  const std::size_t slash = name.rfind('/');
  const std::size_t dot = name.find('.', slash == std::string_view::npos ? 0 : slash);
  // A few of the runtime's assembly routines have no package in their name.
  return dot == std::string_view::npos ? "runtime" : name.substr(0, dot);
}

bool is_plumbing(const Frame& frame) {
  const std::string_view package = package_of(frame);
  return lists(kPlumbing, package) || package.starts_with("internal/") ||
         package.starts_with("runtime/internal/");
}

// The frames below the first that is the program's.
Frames runtime_part(Frames frames) {
  return frames.first(std::find_if_not(frames.begin(), frames.end(), is_plumbing) - frames.begin());
}

bool is_gogo(const Frame& frame) { return frame.function == "gogo" || frame.function == "runtime.gogo"; }

}  // namespace

std::optional<Work> work_of(Frames thread) {
  if (thread.empty()) return std::nullopt;
  // On arm64 both call this helper.
  const Frame& leaf = thread[thread.size() > 1 && thread.front().function == "runtime.save_g" ? 1 : 0];
  if (leaf.function == kMcall) return Work{results::kGToG0, "registers", {}};
  if (is_gogo(leaf)) return Work{results::kG0ToG, "registers", {}};

  // Preemption at a function's entry, and a new thread, reach the scheduler without mcall.
  const Rule* const entry = innermost(kSchedulerEntries, thread);
  const bool schedules = runs(thread, kScheduler);
  if (entry != nullptr || schedules || runs(thread, kMcall)) {
    const Rule* const activity = innermost(kActivities, thread);
    const std::string_view otherwise = schedules ? kRunQueue : "parking";
    return Work{results::kSchedule, activity != nullptr ? activity->result : otherwise,
                entry != nullptr ? entry->result : ""};
  }

  const Frames own = runtime_part(thread);
  const Rule* const work = innermost(kOwnStackWork, own);
  if (work == nullptr || work->result.empty()) return std::nullopt;
  // A select with one case and a default never blocks.
  if (work->result == "channels" && runs(own, "runtime.selectnbrecv runtime.selectnbsend"))
    return std::nullopt;
  const Rule* const activity = innermost(kActivities, own);
  return Work{results::kOutside, activity != nullptr ? activity->result : work->result, {}};
}

bool enters_kernel(std::string_view activity) {
  return lists("thread_wake thread_sleep lock_wait netpoll spinning", activity);
}

std::string_view reason_of(const Work& work, Frames goroutine) {
  std::string_view reason;
  for (const Frame& frame : runtime_part(goroutine)) {
    if (const Rule* rule = rule_for(kReasons, frame)) reason = rule->result;
  }
  // The collector's goroutines yield too, and that is no call of the program's.
  if (!work.entry.empty() && reason != "GC") return work.entry;
  return reason.empty() && !goroutine.empty() ? "other" : reason;
}

const Frame* site_of(Frames goroutine) {
  const auto first = [&](const auto& is_wanted) -> const Frame* {
    const auto found = std::find_if(goroutine.begin(), goroutine.end(), [&](const Frame& frame) {
      return frame.file != "<autogenerated>" && frame.line > 0 && is_wanted(frame);
    });
    return found == goroutine.end() ? nullptr : &*found;
  };
  const auto is_own = [](const Frame& frame) {
    const std::string_view package = package_of(frame);
    return !lists(kStandardLibrary, package.substr(0, package.find('/')));
  };
  if (const Frame* own = first(is_own)) return own;
  if (const Frame* library = first([](const Frame& frame) { return !is_plumbing(frame); })) return library;
  // One of the runtime's own goroutines, which is known by the function that it started in.
  const bool is_whole = goroutine.size() > 1 && goroutine.back().function == "runtime.goexit";
  return is_whole ? &goroutine[goroutine.size() - 2] : nullptr;
}

std::string site_name(const Frame& frame) {
  return fmt::format("{} {}:{}", frame.function, frame.file.substr(frame.file.rfind('/') + 1), frame.line);
}

double false_arrival_rate(Frames thread) {
  constexpr double kCollectorRate = 1 / 5e-6;  // an assist scans at least 64 KiB
  if (runs(thread, "runtime.newstack")) return kHighestFalseArrivalRate;
  return runs(thread, "runtime.gcAssistAlloc1 runtime.gcBgMarkWorker runtime.gcBgMarkWorker.func2")
             ? kCollectorRate
             : 0;
}

}  // namespace profile
