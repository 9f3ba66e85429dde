#include "probes/go/functions.hpp"

#include <algorithm>
#include <unordered_map>

#include "probes/go/names.hpp"

namespace go {
namespace {

using enum Role;

constexpr unsigned kIfUsed = kOnlyWhereUsed;
constexpr std::string_view kReceive = "chan receive", kSend = "chan send", kSelect = "select",
                           kSemaphore = "semaphore", kCond = "Cond", kCoroutine = "coroutine";

// A test checks that each name is in each release that it is listed for.
// clang-format off
constexpr Function kFunctions[] = {
    {name::mcall, leaving, {}, kEndsStack},
    {name::morestack, leaving, {}, kEndsStack},
    {"runtime.morestack_noctxt", leaving},
    {"runtime.asyncPreempt", preempting, reason::preempted},
    {"runtime.gogo", resuming},
    {"gogo", resuming},
    {"runtime.save_g", helping, {}, kIfUsed},
    {"runtime.mstart1", starting},
    {"runtime.mstart", none, {}, kEndsStack},
    {name::goexit, none, {}, kEndsStack},
    {name::called_from_c, none, {}, kEndsStack | kIfUsed},
    {"runtime.systemstack", borrowing},
    {name::parked_on_g0, borrowing},

    {"runtime.park_m", parking, {}, kTakesStopped},
    {name::yields, parking, {}, kTakesStopped},
    {"runtime.goexit0", parking, reason::exit, kTakesStopped},
    {"runtime.gosched_m", parking, reason::yield},
    {"runtime.goschedguarded_m", parking, reason::yield, kIfUsed},
    {"runtime.gopreempt_m", parking, reason::preempted},
    {"runtime.preemptPark", parking, reason::preempted, kTakesStopped},
    {"runtime.exitsyscall0", parking, reason::system_call, kTakesStopped, 19, 25},
    {"runtime.exitsyscallNoP", parking, reason::system_call, kTakesStopped, 26},
    {"runtime.goyield_m", parking, reason::mutex, kTakesStopped},
    {"runtime.coroswitch_m", parking, kCoroutine, kTakesStopped | kIfUsed, 23},
    {name::schedule, scheduling},
    {"runtime.stealWork", spinning},
    {"runtime.runtimer", running_timers, {}, 0, 19, 22},
    {"runtime.adjusttimers", running_timers, {}, 0, 19, 22},
    {"runtime.(*timers).run", running_timers, {}, 0, 23},
    {"runtime.(*timers).adjust", running_timers, {}, 0, 23},
    {name::newstack, growing},
    {"runtime.stackfree", freeing_stack},
    {name::sysmon, monitoring},

    {"runtime.startm", thread_wake},
    {"runtime.notewakeup", thread_wake},
    {"runtime.netpollBreak", thread_wake},
    {"runtime.startlockedm", thread_wake},
    {"runtime.stopm", thread_sleep},
    {"runtime.mPark", thread_sleep},
    {"runtime.stoplockedm", thread_sleep},
    {name::obeys_stop, thread_sleep},
    {"runtime.netpoll", netpoll},
    {name::locks, locking},
    {"runtime.unlock2", locking},
    {"runtime.osyield", pausing},
    {"runtime.procyield", pausing},
    {"runtime.procyieldAsm", pausing, {}, 0, 26},
    {"runtime.futexsleep", pausing},
    {"runtime.futexwakeup", pausing},
    {"runtime.checkTimers", timer_heap, {}, 0, 19, 22},
    {"runtime.(*timers).check", timer_heap, {}, 0, 23},
    {"runtime.resetForSleep", timer_heap, {}, kIfUsed},
    {"runtime.addtimer", timer_heap, {}, kIfUsed, 19, 22},
    {"runtime.modtimer", timer_heap, {}, 0, 19, 22},
    {"runtime.deltimer", timer_heap, {}, 0, 19, 22},
    {"runtime.(*timer).modify", timer_heap, {}, 0, 23},
    {"runtime.(*timer).stop", timer_heap, {}, 0, 23},
    {"runtime.blockTimerChan", timer_heap, {}, 0, 23},
    {"runtime.unblockTimerChan", timer_heap, {}, 0, 23},
    {"time.NewTimer", timer_heap, {}, kIfUsed},
    {"time.AfterFunc", timer_heap, {}, kIfUsed},
    {"internal/poll.runtime_pollSetDeadline", timer_heap, {}, kIfUsed},

    {name::parks, blocking},
    {"runtime.acquireSudog", blocking},
    {"runtime.releaseSudog", blocking},
    {"runtime.Gosched", blocking, reason::yield},
    {"runtime.goyield", blocking},
    {name::exits, blocking, reason::exit},
    {"runtime.semacquire1", blocking, kSemaphore},
    {"time.Sleep", blocking, reason::sleep, kIfUsed},
    {"runtime.netpollblock", blocking, reason::network, kIfUsed},
    {"sync.runtime_notifyListWait", blocking, {}, kIfUsed},
    {"runtime.asyncPreempt2", blocking},
    {"runtime.doSigPreempt", blocking, reason::preempted},
    {"runtime.coroswitch", blocking, kCoroutine, kIfUsed, 23},
    {"runtime.block", blocking, kSelect, kIfUsed},
    {"runtime.goready", waking},
    {"runtime.ready", waking, {}, kTakesWoken},
    {"runtime.send", waking},
    {"runtime.recv", waking},
    {"runtime.semrelease1", waking, kSemaphore},
    {"runtime.netpollgoready", waking, reason::network, kIfUsed},
    {"sync.runtime_notifyListNotifyOne", waking, {}, kIfUsed},
    {"sync.runtime_notifyListNotifyAll", waking, {}, kIfUsed},
    {"runtime.newproc", creating, reason::creation},
    {"runtime.newproc1", creating, reason::creation},
    {"runtime.chansend", channels, kSend},
    {"runtime.chansend1", channels, kSend},
    {"runtime.selectnbsend", channels, kSend, kIfUsed},
    {"runtime.chanrecv", channels, kReceive},
    {"runtime.chanrecv1", channels, kReceive},
    {"runtime.chanrecv2", channels, kReceive, kIfUsed},
    {"runtime.selectnbrecv", channels, kReceive, kIfUsed},
    {"runtime.closechan", channels, "chan close", kIfUsed},
    {"runtime.selectgo", channels, kSelect, kIfUsed},
    {"sync.(*Mutex).Lock", none, reason::mutex, kIfUsed},
    {"sync.(*Mutex).Unlock", none, reason::mutex, kIfUsed},
    {"sync.(*RWMutex).Lock", none, reason::mutex, kIfUsed},
    {"sync.(*RWMutex).Unlock", none, reason::mutex, kIfUsed},
    {"sync.(*RWMutex).RLock", none, reason::mutex, kIfUsed},
    {"sync.(*RWMutex).RUnlock", none, reason::mutex, kIfUsed},
    {"internal/poll.(*fdMutex).rwlock", none, reason::mutex, kIfUsed},
    {"internal/poll.(*fdMutex).rwunlock", none, reason::mutex, kIfUsed},
    {"sync.(*WaitGroup).Wait", none, "WaitGroup", kIfUsed},
    {"sync.(*WaitGroup).Add", none, "WaitGroup", kIfUsed},
    {"sync.(*Cond).Wait", none, kCond, kIfUsed},
    {"sync.(*Cond).Signal", none, kCond, kIfUsed},
    {"sync.(*Cond).Broadcast", none, kCond, kIfUsed},

    {name::cgocall, calling_c},
    {"runtime.asmcgocall", calling_c},
    {"runtime.cgocallbackg", calling_c, {}, kIfUsed},
    {"runtime.entersyscall", entering_kernel, {}, kIfUsed},
    {"runtime.reentersyscall", entering_kernel},
    {"runtime.entersyscallblock", entering_kernel},
    {"runtime.exitsyscall", entering_kernel},
    {"runtime.saveblockevent", profiling},
    {"runtime.blockevent", profiling},
    {"runtime.cputicks", profiling},

    {"runtime.gcBgMarkWorker", collecting, reason::collector},
    {"runtime.bgsweep", collecting, reason::collector},
    {"runtime.bgscavenge", collecting, reason::collector},
    {"runtime.gcAssistAlloc", collecting, reason::collector},
    {"runtime.gcStart", collecting, reason::collector},
    {"runtime.forcegchelper", collecting, reason::collector},
    {name::asks_for_collection, collecting, reason::collector, kIfUsed},
    {"runtime.gcDrain", collecting},
    {"runtime.wbBufFlush", collecting},
    {"runtime.gcWriteBarrier", collecting, {}, 0, 19, 20},
    {"gcWriteBarrier", collecting, {}, 0, 21},
    {name::mallocgc, allocating},
    {"runtime.newobject", allocating},

    {"runtime.goroutineReady", wakes_sleeper, {}, kIfUsed},
    {"time.sendTime", sends_time, {}, kIfUsed},
    {"time.goFunc", starts_callback, {}, kIfUsed},

    {name::sleeps_briefly},
    {name::makes_g},
    {name::makes_p},
    {name::lists_g},
    {name::lists_m},
    {name::changes_status},
    {name::records_wait},
    {name::queues_globally},
    {name::reads_last_poll},
    {name::counts_poll_waiter, none, {}, kIfUsed},
    {name::opens_plugin, none, {}, kIfUsed},
};
// clang-format on

constexpr std::string_view kMoveStack[] = {"runtime.nanotime1", "time.now", "runtime.walltime",
                                           "runtime.systemstack", "runtime.asmcgocall"};

}  // namespace

std::span<const Function> functions() { return kFunctions; }

const Function& function_named(std::string_view function) {
  static constexpr Function unknown{};
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Function*> all;
    for (const Function& one : kFunctions) all[one.name] = &one;
    return all;
  }();
  // Since Go 1.26 each small size has an allocator of its own.
  const auto found =
      by_name.find(function.starts_with(name::mallocgc) ? name::mallocgc : enclosing_function(function));
  return found == by_name.end() ? unknown : *found->second;
}

std::vector<std::string> names_with(Role role) {
  std::vector<std::string> names;
  for (const Function& function : kFunctions) {
    if (function.role == role) names.emplace_back(function.name);
  }
  return names;
}

bool moves_stack(std::string_view function) { return std::ranges::count(kMoveStack, function) != 0; }

}  // namespace go
