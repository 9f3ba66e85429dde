// M, a thread; P, the right to run goroutines; and the state that all of them share.
//
// An M runs goroutines only while it holds a P. What a P holds needs no lock, unless it says so.
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "core/functions.hpp"
#include "core/g.hpp"
#include "core/lock.hpp"
#include "core/netpoll.hpp"
#include "core/run_queue.hpp"
#include "core/sema.hpp"
#include "core/size_class.hpp"
#include "core/stack.hpp"
#include "core/timers.hpp"

namespace gmp {

struct P;

// Called on g0 once a goroutine is parked, to release what kept its wakers away. False resumes it at once.
using ParkCommit = bool (*)(G* parked, void* argument);

struct alignas(Lock::kWaiterAlignment) M {
  G* g0 = &scheduler_g;
  Atomic<G*> curg{nullptr};    // sysmon follows this
  std::uintptr_t vdso_sp = 0;  // who is reading the clock
  std::uintptr_t vdso_pc = 0;
  P* p = nullptr;
  P* next_p = nullptr;  // given to it while it slept; none means that the runtime is stopping
  P* old_p = nullptr;   // held before a system call
  int locks = 0;        // while positive, its goroutine is not preempted
  bool spinning = false;
  std::uint32_t syscall_tick = 0;
  ParkCommit park_commit = nullptr;
  void* park_argument = nullptr;
  std::uint8_t park_trace_reason = 0;  // for the tracer, which Go tells whether it is on or not
  int park_trace_depth = 0;
  std::uint64_t random = 0;
  Off locked_goroutine;
  Off in_cgo;
  Off lock_profile;
  Off cpu_profile;
  std::span<const P> p_snapshot;  // Go's copy of the list of Ps, which may change while an M holds none

  Note lock_wake;
  M* older_sleeper = nullptr;  // on the same Lock

  Note park;
  M* idle_link = nullptr;
  Atomic<bool> signal_pending{false};
  int cpu = -1;
  pid_t thread_id = 0;
  pthread_t thread{};
  G scheduler_g;  // what g0 points to
};
static_assert(offsetof(M, g0) == M_G0 && offsetof(M, curg) == M_CURG);
static_assert(offsetof(M, vdso_sp) == M_VDSO_SP && offsetof(M, vdso_pc) == M_VDSO_PC);

// The fields of Counts that a P keeps.
struct PCounts {
  Relaxed<std::uint64_t> switches;
  Relaxed<std::uint64_t> goroutines;
  Relaxed<std::uint64_t> steals;
  Relaxed<std::uint64_t> overflows;
  Relaxed<std::uint64_t> stack_growths;
  Relaxed<std::uint64_t> call_preemptions;
  Relaxed<std::uint64_t> signal_preemptions;
  Relaxed<std::uint64_t> starving_handoffs;
};

struct alignas(64) P {
  unsigned id = 0;
  Relaxed<std::uint32_t> schedtick;     // counts time slices
  Relaxed<std::uint32_t> syscall_tick;  // counts system calls
  Relaxed<bool> preempt;
  Atomic<M*> m{nullptr};  // sysmon follows this
  P* idle_link = nullptr;
  PCounts counts;
  Off safe_point_function;
  Off gc_worker;
  Atomic<std::int64_t> idle_since;

  std::uint64_t next_id = 0;  // a batch of goroutine ids
  std::uint64_t end_id = 0;
  std::int64_t stack_bytes = 0;  // not yet added to the scheduler's sum

  RunQueue queue;
  GStack free_goroutines;
  SudogCache sudogs;
  Timers timers;
};

// One bit for each P, so that a thief can pass over most of them without touching their memory.
class PSet {
 public:
  [[nodiscard]] bool contains(unsigned id) const { return (words_[id / 32] & bit(id)) != 0; }
  void insert(unsigned id) { words_[id / 32].set_bits(bit(id)); }
  void erase(unsigned id) { words_[id / 32].clear_bits(bit(id)); }

 private:
  static std::uint32_t bit(unsigned id) { return 1U << id % 32; }

  std::array<Atomic<std::uint32_t>, kMaxProcs / 32> words_;
};

constexpr std::int64_t kPollingNow = 0;

struct Scheduler {
  explicit Scheduler(const Config& settings);

  const int procs;
  std::vector<P> all_p;

  // Covers the fields down to the next lock. Those that are atomic may be read without it.
  Lock lock;
  GQueue queue;  // the global run queue
  P* idle_p = nullptr;
  M* idle_m = nullptr;
  int idle_m_count = 0;
  Atomic<int> idle_p_count{0};
  Atomic<bool> need_spinning{false};  // someone wanted a spinning M and found no P for it
  Atomic<bool> sysmon_waiting{false};
  Atomic<bool> stopping{false};  // where Go has gcwaiting
  PSet idle_ps;                  // their queues are empty
  PSet ps_with_timers;           // and some without
  std::deque<M> all_m;

  Lock free_lock;
  GStack free_goroutines;

  Lock sudog_lock;
  Sudog* free_sudogs = nullptr;
  SizeClass<Sudog, 112> all_sudogs;

  Lock allocation_lock;
  SizeClass<G, 480> all_g;
  SizeClass<Timer, 96> all_timers;
  StackArena stacks;

  Atomic<int> spinning_count{0};  // Ms that are looking for work
  Atomic<int> system_goroutines{0};
  Atomic<std::int64_t> idle_time{0};  // of all Ps
  Atomic<std::uint64_t> last_id{0};
  Atomic<std::int64_t> stack_bytes{0};  // of all live goroutines, by which Go paces its collector

  // One M without a P may block in the poller, and one with a P may glance at it.
  Poller poller;
  Atomic<std::int64_t> last_poll;           // or kPollingNow
  Atomic<std::int64_t> poll_until{kNever};  // of the M that blocks
  Atomic<bool> glancing{false};

  Note sysmon;
  Atomic<bool> retaking{false};  // sysmon may be holding a P that is on no list
  Atomic<bool> finished{false};
  Atomic<std::uint64_t> handoffs{0};

  std::array<Atomic<std::uint64_t>, 65 * 4> time_to_run{};  // a histogram of sampled waits in a run queue
  Atomic<std::int64_t> mutex_wait_time{0};
  SemaphoreTable semaphores;
  const FunctionTable functions{go_functions};
  const Config config;
};

// The scheduler of the current run. It has a fixed address, as Go's has, so reaching it takes no load.
class SchedulerSlot {
 public:
  Scheduler* operator->() { return std::launder(reinterpret_cast<Scheduler*>(storage_.data())); }
  void create(const Config& config) { new (storage_.data()) Scheduler(config); }
  void destroy() { (*this)->~Scheduler(); }

 private:
  alignas(Scheduler) std::array<std::byte, sizeof(Scheduler)> storage_;
};
inline SchedulerSlot sched;

// Keeps the calling goroutine on its M and P until releasem.
[[gnu::always_inline]] inline M* acquirem() {
  M* m = getg()->m;
  ++m->locks;
  return m;
}

[[gnu::always_inline]] inline void releasem(M* m) {
  G* g = getg();
  if (--m->locks == 0 && g->preempt) g->stackguard0 = kStackPreempt;
}

// The clock, for the runtime's own threads.
[[gnu::always_inline]] inline std::int64_t nanotime1() { return gmp_nanotime(getg()); }

// A fast generator of each M's own: a counter, scrambled by one wide multiplication.
[[gnu::always_inline]] inline std::uint32_t cheaprand() {
  const std::uint64_t counter = getg()->m->random += 0x9e3779b97f4a7c15;
  const __uint128_t product = static_cast<__uint128_t>(counter) * (counter ^ 0xd6e8feb86659fd93);
  return static_cast<std::uint32_t>(product >> 64) ^ static_cast<std::uint32_t>(product);
}

inline std::uint32_t cheaprand_below(std::uint32_t bound) { return std::uint64_t{cheaprand()} * bound >> 32; }

}  // namespace gmp
